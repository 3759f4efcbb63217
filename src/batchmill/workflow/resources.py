"""The memory and time that a job asks a cluster for."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from batchmill.workflow.fingerprints import files_below

Resource = Callable[[Any, Iterable[str], int], int]


def scaled(formula: Callable[[Any, float], float]) -> Resource:
    """A resource from a job's wildcards and the GB of its input. Each retry doubles it."""

    def resource(wildcards: Any, input: Iterable[str], attempt: int) -> int:
        return round(formula(wildcards, sum(map(_size, input)) / 1e9)) << (attempt - 1)

    return resource


def _size(path: str) -> int:
    return _folder_size(str(path)) if os.path.isdir(path) else os.path.getsize(path)


@cache
def _folder_size(folder: str) -> int:
    return sum(status.st_size for _, status in files_below(folder))
