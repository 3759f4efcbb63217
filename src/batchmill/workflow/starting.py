"""Corrections to a run of Snakemake, which knows its targets only after it has read the Snakefile."""

import json
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from batchmill.config.spec import Derived
from batchmill.errors import BatchmillError
from batchmill.workflow.plan import Plan


def correct_at_start(workflow: Any, plan: Plan, arguments: Sequence[str]) -> None:
    execute = workflow.execute

    def correct_and_execute(*args: Any, **kwargs: Any) -> Any:
        settings = workflow.dag_settings
        if "--target-jobs" in arguments:
            _keep_commas(settings.target_jobs, arguments[arguments.index("--target-jobs") + 1 :])
        else:
            settings.forcerun = {*settings.forcerun, *_outdated(plan)}
        try:
            return execute(*args, **kwargs)
        finally:
            _cancel_timers()

    workflow.execute = correct_and_execute


def _cancel_timers() -> None:
    """The scheduler leaves one running, and Python would wait up to a second for it before it exits."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and thread.function.__module__.startswith("snakemake."):
            thread.cancel()


def _keep_commas(jobs: Sequence[Any], texts: Sequence[str]) -> None:
    """A cluster job is named as `RULE:KEY="VALUE",...`, which Snakemake splits even at the commas in a sweep's name."""
    for job, text in zip(jobs, texts, strict=False):
        pairs = re.findall(r'(\w+)=("[^"]*"|[^,]*)', text.partition(":")[2])
        job.wildcards_dict.clear()
        job.wildcards_dict.update((key, value.strip('"')) for key, value in pairs)


def _outdated(plan: Plan) -> Iterator[str]:
    """Artifacts whose manifests do not fit the config. Snakemake would keep them if its own records are missing, as
    when .snakemake was deleted or the results were copied from elsewhere."""
    manifests = {}
    for name in sorted(plan.wanted):
        if os.path.isfile(plan.artifact(name)):
            from batchmill.store.reader import manifest

            with suppress(BatchmillError):  # whoever reads a damaged one says so
                manifests[name] = manifest(plan.artifact(name))
    for name, found in manifests.items():
        spec = plan.datasets[name]
        parent = manifests.get(spec.parent) if isinstance(spec, Derived) else None
        settings = json.dumps([found["kind"], found["parameters"]]) == json.dumps([spec.kind, spec.parameters()])
        if not settings or (parent and parent["digest"] != found.get("parent")):
            yield plan.artifact(name)
