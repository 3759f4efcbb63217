"""What the rules need to put a synthetic file in the place of a real one. Planning uses it, so it is light."""

import json
from typing import Any

from batchmill.config.nasbench101 import Nasbench101
from batchmill.workflow.plan import Plan

_SCRIPT = "nasbench101_synthetic"


class Wiring:
    """Methods that take `wildcards` are called by Snakemake."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.synthetic_file = f"{plan.results}/.synthetic/{{name}}/synthetic.tfrecord"  # manifests name the file
        self.synthetic_log = f"{plan.results}/logs/synthetic/{{name}}.log"

    def raw_files(self, wildcards: Any) -> list[str]:
        if self._settings(wildcards):
            return [self.synthetic_file.format(name=wildcards.name)]
        return self._plan.raw_files(wildcards)

    def synthetic_fingerprint(self, wildcards: Any) -> str:
        return json.dumps([self._settings(wildcards), self._plan.code_fingerprint(_SCRIPT)])

    def synthetic_command(self, wildcards: Any, output: Any) -> str:
        return self._plan.script_command(_SCRIPT, wildcards.name, self._settings(wildcards))

    def _settings(self, wildcards: Any) -> dict[str, Any]:
        spec = self._plan.datasets[wildcards.name]
        return spec.synthetic.model_dump() if isinstance(spec, Nasbench101) and spec.synthetic else {}
