"""Decide which rows go to which part."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from batchmill.config.split import Part, Split
from batchmill.errors import BatchmillError
from batchmill.split.labels import Labels
from batchmill.split.ledger import Groups, Ledger
from batchmill.split.whole_groups import WholeGroups

Indices = NDArray[np.int64]


def draw(
    spec: Split, labels: Labels, y: Mapping[str, Indices], group: Mapping[str, Indices] | None = None
) -> dict[str, tuple[str, Indices]]:
    """For each part: the parent's part that it comes from, and its rows there, in ascending order.

    `y` holds the classes of each part of the parent, and `group` the groups that must stay whole.
    """
    drawn = {}
    for source, parts in spec.by_source(list(y)).items():
        pool = _Pool(spec, labels, source, y[source], group[source] if group else None)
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
    """One part of the parent, shuffled once. Each draw takes from what is left, so no row is given twice."""

    def __init__(self, spec: Split, labels: Labels, source: str, y: Indices, group: Indices | None) -> None:
        self._spec, self._labels, self._source = spec, labels, source
        self._rows = np.random.RandomState(spec.seed).permutation(len(y))
        self._y = y[self._rows]
        self.left = np.ones(len(y), bool)
        self._whole = None if group is None else WholeGroups(group[self._rows], spec.seed)
        counts = np.bincount(y, minlength=len(labels.classes))
        narrow = self._y.astype(np.min_scalar_type(len(counts)))  # NumPy sorts these in linear time
        self._places = np.split(np.argsort(narrow, kind="stable"), np.cumsum(counts)[:-1])  # of each class
        self._ledger = Ledger(source, labels.classes, counts.tolist())

    def sample(self, name: str, part: Part) -> Indices:
        key, groups, ledger = f"parts.{name}", self._groups(name, part), self._ledger
        if self._spec.stratifies(part):
            shares = (
                ledger.proportional(key, part.fraction, groups)
                if part.fraction
                else ledger.equal(key, part.size or 0, groups)
            )
            if self._whole:
                return self._take_whole(name, self._whole, _flat(groups), self._y, shares)
            return self._take(name, np.concatenate([self._of([c], self.left)[:n] for c, n in shares.items()]))
        classes = _flat(groups)
        total = (
            ledger.any_fraction(key, part.fraction, classes)
            if part.fraction
            else ledger.any_size(key, part.size or 0, classes)
        )
        if self._whole:
            return self._take_whole(name, self._whole, classes, np.zeros_like(self._y), {0: total})
        return self._take(name, np.sort(self._of(classes, self.left))[:total])

    def fold(self, name: str, part: Part, among: NDArray[np.bool_]) -> Indices:
        """Deal the rows out like cards. Class by class, that stratifies the folds."""
        queue = self._of(_flat(self._labels.members), among)
        stratified = self._spec.stratifies(part)
        if self._whole:
            strata = self._y[queue] if stratified else np.zeros_like(queue)
            dealt = queue[self._whole.folds(f"parts.{name}.folds", queue, strata, part.folds or 0) == part.fold]
        else:
            dealt = (queue if stratified else np.sort(queue))[part.fold :: part.folds]
        return self._take(name, dealt[np.isin(self._y[dealt], _flat(self._groups(name, part)))])

    def rest(self, name: str, part: Part, claimed: dict[int, str]) -> Indices:
        classes = _flat(self._groups(name, part))
        for number in classes:
            if claimed.setdefault(number, name) != name:
                raise BatchmillError(
                    f"parts.{name}: it and {claimed[number]} both take all that is left of class {number} "
                    f"({self._labels.classes[number]}) in {self._source}; give one a `size` or `fraction`"
                )
        return self._take(name, self._of(classes, self.left))

    def _groups(self, name: str, part: Part) -> Groups:
        """The classes of each of the part's labels, without those that the source part does not have."""
        groups = []
        for label in self._labels.chosen(part.classes, f"parts.{name}.classes"):
            if group := [number for number in self._labels.members[label] if self._ledger.counts[number]]:
                groups.append(group)
            elif part.classes:
                raise BatchmillError(f"parts.{name}.classes: {self._source} has 0 rows of {self._labels.names[label]}")
        if not groups:
            raise BatchmillError(f"parts.{name}: {self._source} has 0 rows of the classes in `groups`")
        return groups

    def _of(self, classes: list[int], among: NDArray[np.bool_]) -> Indices:
        """The places in the shuffle that hold these classes, class by class."""
        places = np.concatenate([self._places[number] for number in classes])
        return places.compress(among[places])

    def _take_whole(
        self, name: str, whole: WholeGroups, classes: list[int], strata: Indices, shares: dict[int, int]
    ) -> Indices:
        """A chosen group's rows of other classes are then no longer free for another part."""
        places = self._of(classes, self.left)
        chosen = whole.nearest(places, strata[places], shares)
        self.left &= ~chosen
        return self._take(name, places[chosen[places]])

    def _take(self, name: str, places: Indices) -> Indices:
        if not len(places):
            raise BatchmillError(
                f"parts.{name}: it would be empty; {self._source} has {len(self._y)} rows, "
                f"of which other parts take {len(self._y) - self.left.sum()}"
            )
        self.left[places] = False
        self._ledger.left = np.bincount(self._y[self.left], minlength=len(self._places)).tolist()
        return np.sort(self._rows[places])


def _flat(groups: Groups) -> list[int]:
    return [number for group in groups for number in group]
