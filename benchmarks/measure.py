"""Timing and tables for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

_WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def real_data() -> Path:
    if not os.environ.get("BATCHMILL_TEST_DATA"):
        sys.exit("Set BATCHMILL_TEST_DATA to the folder of real data that docs/architecture.md describes")
    return Path(os.environ["BATCHMILL_TEST_DATA"]).resolve()


def use_one_thread() -> None:
    """Idle threads spin for a while after their work, which would count as CPU time."""
    torch.set_num_threads(1)
    threadpool_limits(1)


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time, over all threads, of a few runs after one that warms caches."""
    work()
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        work()
        best = min(best, time.process_time() - start)
    return best


def header(*columns: str) -> None:
    print()
    row(columns)
    row(["---"] * len(columns))


def row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def whole_process(*command: object, folder: Path | None = None) -> tuple[float, float]:
    """A command's wall seconds, and the peak MB of its largest process.

    A small Python starts it, because a child's peak would otherwise begin at the size of this process.
    """
    result = subprocess.run(
        [sys.executable, "-S", "-c", _WATCH, *map(str, command)], cwd=folder, capture_output=True, text=True
    )
    if result.returncode:
        raise RuntimeError(result.stdout + result.stderr)
    seconds, peak = map(float, result.stdout.split()[-2:])
    return seconds, peak
