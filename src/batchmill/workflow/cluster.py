"""What a job needs on a cluster: memory and time, and its own name."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from batchmill.workflow.fingerprints import files_below

Resource = Callable[[Any, Iterable[str], int], int]


def scaled(formula: Callable[[Any, float], float]) -> Resource:
    """A resource from a job's wildcards and the GB of its input. Each retry doubles it."""

    def resource(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        return round(formula(wildcards, sum(map(_size, input)) / 1e9)) << (attempt - 1)

    return resource


def keep_commas(workflow: Any, arguments: Sequence[str]) -> None:
    """Snakemake names a cluster job as `RULE:KEY="VALUE",...`, and then splits that even at the commas in a
    sweep's name. This reads it again from the command line, just before the job starts."""
    if "--target-jobs" not in arguments:
        return
    texts, execute = arguments[arguments.index("--target-jobs") + 1 :], workflow.execute

    def repair_and_execute(*args: Any, **kwargs: Any) -> Any:
        for job, text in zip(workflow.dag_settings.target_jobs, texts, strict=False):
            pairs = re.findall(r'(\w+)=("[^"]*"|[^,]*)', text.partition(":")[2])
            job.wildcards_dict.clear()
            job.wildcards_dict.update((key, value.strip('"')) for key, value in pairs)
        return execute(*args, **kwargs)

    workflow.execute = repair_and_execute


def _size(path: str) -> int:
    return _folder_size(str(path)) if os.path.isdir(path) else os.path.getsize(path)


@cache
def _folder_size(folder: str) -> int:
    return sum(status.st_size for _, status in files_below(folder))
