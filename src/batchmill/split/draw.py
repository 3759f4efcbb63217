"""Decide which rows go to which part."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.config.split import Part, Split
from batchmill.errors import BatchmillError
from batchmill.split.labels import Labels
from batchmill.split.shares import even_room, even_shares, rounded_shares

Indices = NDArray[np.int64]


def draw(spec: Split, labels: Labels, y: Mapping[str, Indices]) -> dict[str, tuple[str, Indices]]:
    """For each part: the parent's part that it comes from, and its rows there, in ascending order.

    `y` holds the classes of each part of the parent.
    """
    drawn = {}
    for source, parts in spec.by_source(list(y)).items():
        pool = _Pool(spec, labels, source, y[source])
        for name, part in parts.items():
            if part.size or part.fraction:
                drawn[name] = source, pool.sample(name, part)
        to_fold = pool.left.copy()  # every fold is cut from the same rows, whichever of them are parts
        for name, part in parts.items():
            if part.folds:
                drawn[name] = source, pool.fold(name, part, to_fold)
        claimed: dict[int, str] = {}
        for name, part in parts.items():
            if part.takes_rest:
                drawn[name] = source, pool.rest(name, part, claimed)
    return {name: drawn[name] for name in spec.parts}


class _Pool:
    """One part of the parent, shuffled once. Each draw takes rows from the front, so none is given twice."""

    def __init__(self, spec: Split, labels: Labels, source: str, y: Indices) -> None:
        self.spec, self.labels, self.source = spec, labels, source
        self.rows = np.random.RandomState(spec.seed).permutation(len(y))
        self.y = y[self.rows]
        self.left = np.ones(len(y), bool)
        self.counts = self._per_class(self.left)
        self.asked = [Fraction(0)] * len(self.counts)  # of each class so far, before rounding

    def sample(self, name: str, part: Part) -> Indices:
        groups = self._groups(name, part)
        classes = [number for group in groups for number in group]
        if not self.spec.stratifies(part):
            return self._take(name, self._unstratified(name, part, classes))
        room = self._per_class(self.left)
        if part.size:
            shares = self._equal(name, part.size, groups, room)
        else:
            shares = self._proportional(name, Fraction(str(part.fraction)), groups, room)
        queue = self._by_class(self.left)
        starts = dict(
            zip(self._class_order(), np.cumsum([0, *(room[c] for c in self._class_order())]), strict=False)
        )
        return self._take(name, np.concatenate([queue[starts[c] : starts[c] + shares[c]] for c in classes]))

    def fold(self, name: str, part: Part, among: NDArray[np.bool_]) -> Indices:
        among = among & (self.labels.of_class[self.y] >= 0)
        queue = self._by_class(among) if self.spec.stratifies(part) else np.flatnonzero(among)
        dealt = queue[part.fold :: part.folds]
        return self._take(name, dealt[np.isin(self.y[dealt], np.concatenate(self._groups(name, part)))])

    def rest(self, name: str, part: Part, claimed: dict[int, str]) -> Indices:
        classes = [number for group in self._groups(name, part) for number in group]
        for number in classes:
            if claimed.setdefault(number, name) != name:
                raise BatchmillError(
                    f"parts.{name}: it and {claimed[number]} both take all that is left of {self._class(number)} "
                    f"in {self.source}; give one a `size` or `fraction`"
                )
        return self._take(name, np.flatnonzero(self.left & np.isin(self.y, classes)))

    def _equal(self, name: str, size: int, groups: list[list[int]], room: list[int]) -> dict[int, int]:
        shares: dict[int, int] = {}
        rooms = [[room[number] for number in group] for group in groups]
        for group, total, rows in zip(
            groups, even_shares(size, [*map(even_room, rooms)]), rooms, strict=True
        ):
            shares.update(zip(group, even_shares(total, rows), strict=True))
        for number, share in shares.items():
            if share > room[number]:
                raise self._too_few(f"parts.{name}.size: {size}", share, [number])
            self.asked[number] += share
        return shares

    def _proportional(
        self, name: str, fraction: Fraction, groups: list[list[int]], room: list[int]
    ) -> dict[int, int]:
        asking = f"parts.{name}.fraction: {float(fraction)}"
        ideal = [fraction * count for count in self.counts]
        owed = [
            asked - (count - left) for asked, count, left in zip(self.asked, self.counts, room, strict=True)
        ]
        classes = [number for group in groups for number in group]
        total = self._total(asking, round(sum(ideal[number] for number in classes)), fraction, classes)
        for number in classes:
            if self.asked[number] >= self.counts[number] + 1:
                raise self._too_few(asking, math.floor(ideal[number]), [number])

        def divide(rows: int, among: list[list[int]]) -> list[int]:
            sums: list[Any] = [[sum(of[c] for c in group) for group in among] for of in (ideal, room, owed)]
            return rounded_shares(rows, *sums)

        shares: dict[int, int] = {}
        for group, rows in zip(groups, divide(total, groups), strict=True):
            shares.update(zip(group, divide(rows, [[number] for number in group]), strict=True))
        return shares

    def _unstratified(self, name: str, part: Part, classes: list[int]) -> Indices:
        available = sum(self.counts[number] for number in classes)
        if part.fraction:
            # Rounded down, in floating point, as the usual `indices[:int(fraction * n)]` does.
            asking, rows = f"parts.{name}.fraction: {part.fraction}", math.floor(part.fraction * available)
            total = self._total(asking, rows, Fraction(str(part.fraction)), classes)
        else:
            size = part.size or 0
            total = self._total(f"parts.{name}.size: {size}", size, Fraction(size, available), classes)
            if total < size:
                raise self._too_few(f"parts.{name}.size: {size}", size, classes)
        return np.flatnonzero(self.left & np.isin(self.y, classes))[:total]

    def _total(self, asking: str, rows: int, fraction: Fraction, classes: list[int]) -> int:
        """Book a fraction of the classes. One that completes them takes what is left, whatever was rounded."""
        for number in classes:
            self.asked[number] += fraction * self.counts[number]
        left = self._left_of(classes)
        excess = sum(self.asked[number] - self.counts[number] for number in classes)
        if abs(excess) < 1e-6:
            return left
        if excess > 0 and rows > left:
            raise self._too_few(asking, rows, classes)
        return min(rows, left)

    def _groups(self, name: str, part: Part) -> list[list[int]]:
        """The classes of each of the part's labels, without those that the source part does not have."""
        groups = []
        for label in self.labels.chosen(part.classes, f"parts.{name}.classes"):
            if group := [number for number in self.labels.members[label] if self.counts[number]]:
                groups.append(group)
            elif part.classes:
                raise BatchmillError(
                    f"parts.{name}.classes: {self.source} has 0 rows of {self.labels.names[label]}"
                )
        if not groups:
            raise BatchmillError(f"parts.{name}: {self.source} has 0 rows of the classes in `groups`")
        return groups

    def _take(self, name: str, places: Indices) -> Indices:
        if not len(places):
            raise BatchmillError(
                f"parts.{name}: it would be empty; {self.source} has {len(self.y)} rows, "
                f"of which other parts take {len(self.y) - self.left.sum()}"
            )
        self.left[places] = False
        return np.sort(self.rows[places])

    def _class_order(self) -> list[int]:
        order: list[int] = np.argsort(self.labels.of_class, kind="stable").tolist()
        return order

    def _by_class(self, mask: NDArray[np.bool_]) -> Indices:
        """The places in `mask`, class by class, with the classes of a group together."""
        places = np.flatnonzero(mask)
        rank = np.argsort(self._class_order()).astype(
            np.min_scalar_type(len(self.counts))
        )  # narrow: a radix sort
        return places[np.argsort(rank[self.y[places]], kind="stable")]

    def _per_class(self, mask: NDArray[np.bool_]) -> list[int]:
        counts: list[int] = np.bincount(self.y[mask], minlength=len(self.labels.classes)).tolist()
        return counts

    def _left_of(self, classes: list[int]) -> int:
        return int(np.isin(self.y[self.left], classes).sum())

    def _class(self, number: int) -> str:
        return f"class {number} ({self.labels.classes[number]})"

    def _too_few(self, asking: str, rows: int, classes: list[int]) -> BatchmillError:
        has, left = sum(self.counts[number] for number in classes), self._left_of(classes)
        of = f" of {self._class(classes[0])}" if len(classes) == 1 else ""
        rest = f", of which other parts leave {left}" if left < has else ""
        return BatchmillError(f"{asking} needs {rows} rows{of}, but {self.source} has {has}{rest}")
