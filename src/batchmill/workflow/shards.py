"""The paths and commands of the solver's jobs. Methods that take `wildcards` are called by Snakemake."""

import json
from functools import cache
from importlib import metadata
from typing import Any

from batchmill.config.milp import GENERATOR_VERSION, SHARD_FOLDER, Milp
from batchmill.workflow.fingerprints import file_fingerprint
from batchmill.workflow.plan import Plan


class ShardPlan:
    """Snakemake deletes a job's output before it starts, so a shard's output is only a note that it is solved."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._folder = plan, f"{plan.results}/{SHARD_FOLDER}"
        self._listing, self._version = cache(file_fingerprint), cache(metadata.version)
        self.note = self._note("{name,[^/]+}", "{part,[^/]+}", "{shard,[0-9]+}", "{size,[0-9]+}")
        self.log = f"{plan.results}/logs/{SHARD_FOLDER}/{{name}}/{{part}}-{{shard}}-{{size}}.log"

    def notes(self, wildcards: Any) -> list[str]:
        spec = self._spec(wildcards)
        return [
            self._note(wildcards.name, part, *shard) for part in spec.parts for shard in enumerate(spec.shards(part))
        ]

    def samples(self, wildcards: Any) -> int:
        return sum(part.size for part in self._spec(wildcards).parts.values())

    def fingerprint(self, wildcards: Any) -> str:
        """All that decides a shard's samples. Neither the code nor a part's size is among it."""
        spec = self._spec(wildcards)
        problem = spec.origin(wildcards.part).problem
        origin = (
            problem.model_dump() if problem else {part: self._listing(path) for part, path in spec.folders().items()}
        )
        versions = self._version("pyscipopt"), GENERATOR_VERSION
        return json.dumps([origin, spec.seed, spec.solving().model_dump(), *versions])

    def command(self, wildcards: Any, output: Any) -> str:
        entry = self._spec(wildcards).model_dump(exclude_unset=True)
        job = {"entry": entry, "part": wildcards.part, "shard": int(wildcards.shard), "folder": self._folder}
        return self._plan.script_command("milp_shard", wildcards.name, job)

    def _note(self, name: str, part: str, shard: int | str, size: int | str) -> str:
        return f"{self._folder}/done/{name}/{part}-{shard}-{size}.txt"

    def _spec(self, wildcards: Any) -> Milp:
        spec = self._plan.datasets[wildcards.name]
        assert isinstance(spec, Milp)
        return spec
