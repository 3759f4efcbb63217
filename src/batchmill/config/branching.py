"""Config of the `branching` kind."""

from typing import ClassVar, Literal

from batchmill.config.sources import Source


def part_order(name: str) -> tuple[int, str]:
    """A sort key: train, val and test, and then the other names."""
    return {"train": 0, "val": 1, "test": 2}.get(name, 3), name


class Branching(Source):
    CONTENT: ClassVar[str] = "graphs"
    kind: Literal["branching"] = "branching"
    invalid: Literal["error", "skip"] = "error"
