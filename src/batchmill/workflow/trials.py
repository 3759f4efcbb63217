"""The paths and commands of the rules of `evaluate`."""

import json
from typing import Any

from batchmill.config.sweeps import spelled
from batchmill.workflow.plan import Plan


class Trials:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._trials = {(trial.dataset, trial.label): trial for trial in plan.config.trials}
        self.files = [f"{plan.results}/scores/{name}/{label}.json" for name, label in self._trials]
        self.file = f"{plan.results}/scores/{{name,[^/]+}}/{{trial,[^/]+}}.json"
        self.log = f"{plan.results}/logs/scores/{{name}}/{{trial}}.log"
        self.table, self.table_log = f"{plan.results}/scores.csv", f"{plan.results}/logs/scores/table.log"
        self.targets = [self.table] if self.files else []

    def artifact(self, wildcards: Any) -> str:
        return self._plan.artifact(wildcards.name)

    def epochs(self, wildcards: Any, default: int) -> int:
        return self._trials[wildcards.name, wildcards.trial].epochs or default

    def fingerprint(self, wildcards: Any) -> str:
        return json.dumps([self._spec(wildcards), self._plan.code_fingerprint("evaluate")])

    def command(self, wildcards: Any, output: Any) -> str:
        return self._plan.script_command("evaluate", wildcards.name, self._spec(wildcards))

    def table_fingerprint(self, wildcards: Any) -> str:
        return self._plan.code_fingerprint("scores")

    def _spec(self, wildcards: Any) -> dict[str, Any]:
        swept = {key: spelled(value) for key, value in self._plan.config.swept(wildcards.name).items()}
        return {"trial": self._trials[wildcards.name, wildcards.trial].model_dump(), "swept": swept}
