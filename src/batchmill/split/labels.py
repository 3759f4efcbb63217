"""A split's labels: the parent's classes, or groups of them."""

from collections.abc import Mapping, Sequence

import numpy as np

from batchmill.config.fields import choices
from batchmill.errors import BatchmillError


class Labels:
    """`names` are the new labels, `members` the classes of each, and `of_class` maps back, or gives -1."""

    def __init__(self, classes: Sequence[str], groups: Mapping[str, Sequence[int | str]] | None) -> None:
        self.classes = list(classes)
        self.names = list(groups or classes)
        self.of_class = np.full(len(classes), -1) if groups else np.arange(len(classes))
        for label, (group, members) in enumerate((groups or {}).items()):
            for member in members:
                number = _number(member, classes, f"groups.{group}")
                if (earlier := self.of_class[number]) >= 0:
                    raise BatchmillError(
                        f"groups.{group}: class {number} ({classes[number]}) is already in the group "
                        f"{self.names[earlier]}; a class can be in one group only"
                    )
                self.of_class[number] = label
        self.members: list[list[int]] = [[] for _ in self.names]
        for number in np.flatnonzero(self.of_class >= 0).tolist():
            self.members[self.of_class[number]].append(number)

    def chosen(self, wanted: Sequence[int | str] | None, key: str) -> list[int]:
        """The labels that a part's `classes` names: all, if it has none."""
        if wanted is None:
            return list(range(len(self.names)))
        return sorted({_number(label, self.names, key) for label in wanted})


def _number(wanted: int | str, names: Sequence[str], key: str) -> int:
    """Text is a name. A number is a position, or else the name of a class that is called by a number."""
    by_name = names.index(str(wanted)) if str(wanted) in names else None
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        if by_name not in (None, wanted):
            raise BatchmillError(
                f"{key}: {wanted} could be the class named '{wanted}' or class number {wanted}, which is named "
                f"{names[wanted]!r}; write the name in quotes"
            )
        return wanted
    if by_name is None:
        raise BatchmillError(f"{key}: unknown class {wanted!r}; {choices(wanted, names)}, or 0 to {len(names) - 1}")
    return by_name
