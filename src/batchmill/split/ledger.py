"""How many rows of each class a part gets, given what earlier parts took."""

import math
from fractions import Fraction

from batchmill.errors import BatchmillError
from batchmill.split.shares import even_room, even_shares, rounded_shares

Groups = list[list[int]]  # the classes of each label that a part draws from

_WHOLE = Fraction(1, 10**6)  # fractions that miss the whole by less than this many rows make it up


class Ledger:
    """The counts of one part of the parent. Whoever takes rows keeps `left` up to date."""

    def __init__(self, source: str, classes: list[str], counts: list[int]) -> None:
        self._source, self._classes = source, classes
        self.counts, self.left = counts, list(counts)
        self._asked = [Fraction(0)] * len(counts)  # so far, before rounding

    def equal(self, key: str, size: int, groups: Groups) -> dict[int, int]:
        """`size` rows, spread evenly over the groups, and within each over its classes."""
        shares: dict[int, int] = {}
        rooms = [[self.left[number] for number in group] for group in groups]
        for group, total, room in zip(groups, even_shares(size, [*map(even_room, rooms)]), rooms, strict=True):
            shares.update(zip(group, even_shares(total, room), strict=True))
        for number, share in shares.items():
            if share > self.left[number]:
                raise self._too_few(f"{key}.size: {size}", share, [number])
            self._asked[number] += share
        return shares

    def proportional(self, key: str, fraction: float, groups: Groups) -> dict[int, int]:
        """A fraction of each group and class, adding up to the nearest row."""
        asking, classes = f"{key}.fraction: {fraction}", [number for group in groups for number in group]
        ideal = [Fraction(str(fraction)) * count for count in self.counts]
        owed = [asked - count + left for asked, count, left in zip(self._asked, self.counts, self.left, strict=True)]
        total = self._book(asking, round(sum(ideal[number] for number in classes)), fraction, classes)
        for number in classes:
            if self._asked[number] >= self.counts[number] + 1:
                raise self._too_few(asking, math.floor(ideal[number]), [number])

        def divide(rows: int, among: Groups) -> list[int]:
            return rounded_shares(
                rows,
                ideal=[sum((ideal[number] for number in group), Fraction()) for group in among],
                room=[sum(self.left[number] for number in group) for group in among],
                owed=[sum((owed[number] for number in group), Fraction()) for group in among],
            )

        shares: dict[int, int] = {}
        for group, rows in zip(groups, divide(total, groups), strict=True):
            shares.update(zip(group, divide(rows, [[number] for number in group]), strict=True))
        return shares

    def any_size(self, key: str, size: int, classes: list[int]) -> int:
        """`size` rows, whatever their classes."""
        if size > sum(self.left[number] for number in classes):
            raise self._too_few(f"{key}.size: {size}", size, classes)
        rows = sum(self.counts[number] for number in classes)
        for number in classes:
            self._asked[number] += Fraction(size * self.counts[number], rows)
        return size

    def any_fraction(self, key: str, fraction: float, classes: list[int]) -> int:
        """A fraction, whatever its classes. It is rounded down, as in the usual `shuffled[:int(fraction * n)]`."""
        rows = math.floor(fraction * sum(self.counts[number] for number in classes))
        return self._book(f"{key}.fraction: {fraction}", rows, fraction, classes)

    def _book(self, asking: str, rows: int, fraction: float, classes: list[int]) -> int:
        """A fraction that makes up the whole takes what is left, so that rounding neither loses nor lacks a row."""
        for number in classes:
            self._asked[number] += Fraction(str(fraction)) * self.counts[number]
        left = sum(self.left[number] for number in classes)
        excess = sum((self._asked[number] - self.counts[number] for number in classes), Fraction())
        if abs(excess) < _WHOLE:
            return left
        if excess > 0 and rows > left:
            raise self._too_few(asking, rows, classes)
        return min(rows, left)

    def _too_few(self, asking: str, rows: int, classes: list[int]) -> BatchmillError:
        has, left = (sum(counts[number] for number in classes) for counts in (self.counts, self.left))
        of = f" of class {classes[0]} ({self._classes[classes[0]]})" if len(classes) == 1 else ""
        rest = f", of which other parts leave {left}" if left < has else ""
        return BatchmillError(f"{asking} needs {rows} rows{of}, but {self._source} has {has}{rest}")
