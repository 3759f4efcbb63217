"""Draw whole groups of rows, such as all of one subject, as near as they come to the counts asked for."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError

Indices = NDArray[np.int64]
Tally = dict[int, list[tuple[int, int]]]  # for each group, its strata and their rows


class WholeGroups:
    """The group of each row, renumbered in a seeded order. All sums are of integers, so no rounding decides."""

    def __init__(self, group: Indices, seed: int) -> None:
        names, numbers = np.unique(group, return_inverse=True)
        self._group = np.random.RandomState(seed).permutation(len(names))[numbers]

    def nearest(self, places: Indices, strata: Indices, shares: Mapping[int, int]) -> NDArray[np.bool_]:
        """Mark every row of the groups whose rows among `places` come near the `shares` of each stratum.

        A first pass takes each group that brings both the strata and the total nearer; a second, the total alone.
        """
        tally, lacking, missing = self._tally(places, strata), Counter(shares), sum(shares.values())
        sizes = {group: sum(rows for _, rows in held) for group, held in tally.items()}
        chosen: set[int] = set()
        for by_strata in (True, False):
            for group, held in tally.items():
                if sizes[group] >= 2 * missing or group in chosen:
                    continue
                if not by_strata or sum(rows * (2 * lacking[stratum] - rows) for stratum, rows in held) > 0:
                    chosen.add(group)
                    missing -= sizes[group]
                    for stratum, rows in held:
                        lacking[stratum] -= rows
        if sizes and not chosen:
            chosen.add(min(sizes, key=sizes.__getitem__))
        return np.isin(self._group, list(chosen))

    def folds(self, key: str, places: Indices, strata: Indices, folds: int) -> Indices:
        """The fold of each of `places`. Large groups go first, each to the fold that has least of its strata."""
        tally, totals = self._tally(places, strata), np.bincount(strata).tolist()
        if len(tally) < folds:
            raise BatchmillError(f"{key}: {folds} folds need as many groups, and there are {len(tally)} to draw from")
        sizes = {group: sum(rows for _, rows in held) for group, held in tally.items()}
        filled, fold_sizes = [[0] * len(totals) for _ in range(folds)], [0] * folds
        fold_of = np.zeros(self._group.max() + 1, np.int64)
        for group in sorted(tally, key=lambda group: -sizes[group].bit_length()):  # coarse, so the seed still counts
            held = tally[group]
            crowding = [sum((rows * has[s] << 32) // totals[s] for s, rows in held) for has in filled]
            fold_of[group] = fold = min(zip(crowding, fold_sizes, range(folds), strict=True))[2]
            fold_sizes[fold] += sizes[group]
            for stratum, rows in held:
                filled[fold][stratum] += rows
        return fold_of[self._group[places]]

    def _tally(self, places: Indices, strata: Indices) -> Tally:
        width = int(strata.max(initial=0)) + 1
        pairs, counts = np.unique(self._group[places] * width + strata, return_counts=True)
        tally: Tally = {}
        for pair, rows in zip(pairs.tolist(), counts.tolist(), strict=True):
            tally.setdefault(pair // width, []).append((pair % width, rows))
        return tally
