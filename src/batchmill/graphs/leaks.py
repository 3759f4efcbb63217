"""Keep an instance from being in two parts."""

import logging

from batchmill.errors import BatchmillError
from batchmill.graphs.sample import UNKNOWN, Node

log = logging.getLogger(__name__)


class Ledger:
    """Knows an instance by its name. Where a sample names none, its linear program stands in."""

    def __init__(self) -> None:
        self._instances: dict[str, tuple[int, str, Node]] = {}
        self._programs: dict[int, tuple[str, Node]] = {}
        self._duplicates = 0

    def enter(self, part: str, node: Node, program: int) -> int:
        """The instance's number. `program` is a hash of the sample's matrix, sides and objective."""
        number = UNKNOWN
        if node.instance is not None:
            number, owner, first = self._instances.setdefault(node.instance, (len(self._instances), part, node))
            if owner != part:
                raise _leak(f"the instance {node.instance}", first, owner, node, part)
        owner, first = self._programs.setdefault(program, (part, node))
        if owner != part:
            if None in (first.instance, node.instance):
                raise _leak("one linear program", first, owner, node, part)
            self._duplicates += 1
        return number

    def close(self, part: str) -> int:
        """How many of the part's samples have the linear program of an earlier part, under another name."""
        count, self._duplicates = self._duplicates, 0
        if count:
            log.warning("%s samples of %s have the same linear program as a sample of another part", count, part)
        return count


def _leak(what: str, first: Node, owner: str, second: Node, part: str) -> BatchmillError:
    return BatchmillError(
        f"{what} is in both {owner} ({first.source}) and {part} ({second.source}), which is a leak; "
        "keep each instance in one part"
    )
