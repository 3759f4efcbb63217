"""Bids by the "arbitrary relationships" scheme of Leyton-Brown, Pearson and Shoham, with the values of Gasse et al."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from batchmill.config.milp import Auction

LEAST_VALUE, GREATEST_VALUE = 1, 100  # what an item resells for
DEVIATION = 0.5  # of a bidder's own value, as a share of the greatest
ADDITIVITY = 0.2
BUDGET, RESALE = 1.5, 0.5  # a substitute's greatest price and least resale value, over the first bundle's
SUBSTITUTES = 5

Bid = tuple[tuple[int, ...], float]
Doubles = NDArray[np.float64]


def bids(problem: Auction, random: RandomState) -> list[Bid]:
    """Bundles and prices. One bidder's bundles exclude each other, if need be through an item that does not exist."""
    values = random.uniform(LEAST_VALUE, GREATEST_VALUE, problem.items)
    affinities = np.triu(random.rand(problem.items, problem.items), 1)
    affinities = affinities + affinities.T
    affinities /= affinities.sum(axis=1, keepdims=True)
    found: list[Bid] = []
    while len(found) < problem.bids:
        own = list(_bidder(problem, values, affinities, random))[: problem.bids - len(found)]
        dummy = (problem.items + len(found),) if len(own) > 2 else ()  # the first two share an item anyway
        found += [(bundle + dummy, price) for bundle, price in own]
    return found


def _bidder(problem: Auction, values: Doubles, affinities: Doubles, random: RandomState) -> Iterator[Bid]:
    interests = random.rand(problem.items)
    own_values = values + GREATEST_VALUE * DEVIATION * (2 * interests - 1)

    def bid(first: int, size: int) -> Bid:
        bundle, open_interests, pull = [first], interests.copy(), np.zeros(problem.items)
        while len(bundle) < size:
            open_interests[bundle[-1]] = 0
            pull += affinities[bundle[-1]]
            bundle.append(_draw(open_interests * pull, random))
        return tuple(sorted(bundle)), math.fsum(own_values[bundle].tolist()) + round(size ** (1 + ADDITIVITY), 9)

    def resale(bundle: tuple[int, ...]) -> float:
        return math.fsum([values[item] for item in bundle])

    size = 1
    while size < problem.items and random.rand() < problem.add_item_probability:
        size += 1
    bundle, price = bid(_draw(interests, random), size)
    if price < 0:
        return
    yield bundle, price
    least = RESALE * resale(bundle)
    others = dict(bid(item, size) for item in bundle)
    fitting = [(b, p) for b, p in others.items() if b != bundle and 0 <= p <= BUDGET * price and resale(b) >= least]
    yield from sorted(fitting, key=lambda other: -other[1])[:SUBSTITUTES]


def _draw(weights: Doubles, random: RandomState) -> int:
    totals = weights.cumsum()
    return int(totals.searchsorted(random.rand() * totals[-1], "right"))
