"""Timing and tables for the benchmarks."""

import time
from collections.abc import Callable, Sequence

import torch
from threadpoolctl import threadpool_limits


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
