"""The four families of random instances of Gasse et al., arXiv 1906.01629, as text in the LP format.

No matrix product and no unstable sort is used, so a seed gives the same text on every processor.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import RandomState

from batchmill.config.milp import Auction, Facilities, Family, IndependentSet, SetCover
from batchmill.milp.auctions import bids


def generate(problem: Family, random: RandomState) -> str:
    return _GENERATORS[problem.family](problem, random)


def _set_cover(problem: SetCover, random: RandomState) -> str:
    """Balas and Ho: each row is covered at least once, each column covers at least twice, and the rest is uniform."""
    rows, columns = problem.rows, problem.columns
    turns = np.arange(max(rows, 2 * columns))
    covers = np.zeros((rows, columns), bool)
    covers[random.permutation(rows)[turns % rows], random.permutation(columns)[turns // 2 % columns]] = True
    while missing := problem.entries - np.count_nonzero(covers):
        covers.reshape(-1)[random.randint(rows * columns, size=missing)] = True
    costs = random.randint(1, problem.max_cost + 1, columns)
    return _program("minimize", costs.tolist(), [f"{_sum(row.nonzero()[0].tolist())} >= 1" for row in covers], columns)


def _auction(problem: Auction, random: RandomState) -> str:
    """Accept the bids that pay most, so that no item is sold twice."""
    offers = bids(problem, random)
    wanting: dict[int, list[int]] = {}
    for number, (bundle, _) in enumerate(offers):
        for item in bundle:
            wanting.setdefault(item, []).append(number)
    constraints = [f"{_sum(wanting[item])} <= 1" for item in sorted(wanting)]
    return _program("maximize", [price for _, price in offers], constraints, len(offers))


def _facilities(problem: Facilities, random: RandomState) -> str:
    """Cornuejols, Sridharan and Thizy. First come the facilities to open, then each one's share of each customer."""
    count = problem.facilities
    apart = random.rand(2, problem.customers, 1) - random.rand(2, 1, count)
    demands, capacities = random.randint(5, 36, problem.customers), random.randint(10, 161, count)
    opening = (random.randint(100, 111, count) * np.sqrt(capacities) + random.randint(91, size=count)).astype(int)
    capacities = (capacities * problem.ratio * demands.sum() / capacities.sum()).astype(int)
    transport = np.sqrt(apart[0] * apart[0] + apart[1] * apart[1]) * 10 * demands[:, None]
    shares = count + np.arange(transport.size).reshape(transport.shape)
    constraints = [f"{_weighted([-1] * count, own)} <= -1" for own in shares.tolist()]
    for j, own in enumerate(shares.T.tolist()):
        constraints.append(f"{_weighted([*demands.tolist(), -int(capacities[j])], [*own, j])} <= 0")
    constraints.append(f"{_weighted((-capacities).tolist(), range(count))} <= {-demands.sum()}")
    constraints += [f"x{share} - x{j} <= 0" for own in shares.tolist() for j, share in enumerate(own)]
    return _program("minimize", [*opening.tolist(), *transport.reshape(-1).tolist()], constraints, count)


def _independent_set(problem: IndependentSet, random: RandomState) -> str:
    """At most one node of each clique of a greedy partition, and of each edge that is in none of them."""
    neighbours = _barabasi_albert(problem.nodes, problem.affinity, random)
    edges = {(a, b) for a in range(problem.nodes) for b in neighbours[a] if a < b}

    def by_degree(nodes: Iterable[int]) -> list[int]:
        return sorted(nodes, key=lambda node: (-len(neighbours[node]), node))

    groups, taken = [], set[int]()
    for centre in by_degree(range(problem.nodes)):
        if centre in taken:
            continue
        clique = {centre}
        for node in by_degree(neighbours[centre] - taken):
            if clique <= neighbours[node]:
                clique.add(node)
        taken |= clique
        if len(clique) > 1:
            groups.append(sorted(clique))
            edges -= set(combinations(groups[-1], 2))
    constraints = [f"{_sum(group)} <= 1" for group in (*groups, *sorted(edges))]
    return _program("maximize", [1] * problem.nodes, constraints, problem.nodes)


def _barabasi_albert(nodes: int, affinity: int, random: RandomState) -> list[set[int]]:
    """Each new node joins `affinity` earlier ones, drawn in proportion to their degrees."""
    neighbours: list[set[int]] = [set() for _ in range(nodes)]
    ends: list[int] = []  # a node is listed once for each of its edges
    for node in range(affinity, nodes):
        targets = set() if ends else set(range(affinity))
        while len(targets) < affinity:
            targets.add(ends[int(random.random_sample() * len(ends))])
        for target in sorted(targets):
            neighbours[node].add(target)
            neighbours[target].add(node)
            ends += node, target
    return neighbours


def _program(sense: str, costs: Sequence[float], constraints: list[str], binaries: int) -> str:
    """The first variables are binary, and the others lie between 0 and 1."""
    objective = _weighted(costs, range(len(costs)))
    bounds = [f"x{j} <= 1" for j in range(binaries, len(costs))]
    names = [f"x{j}" for j in range(binaries)]
    rows = [f"c{i}: {constraint}" for i, constraint in enumerate(constraints)]
    return "\n".join([sense, objective, "subject to", *rows, "bounds", *bounds, "binary", *names, "end", ""])


def _sum(variables: Iterable[int]) -> str:
    return "x" + " + x".join(map(str, variables))


def _weighted(weights: Iterable[float], variables: Iterable[int]) -> str:
    return " ".join([f"{weight:+} x{j}" for weight, j in zip(weights, variables, strict=True)])


_GENERATORS: dict[str, Callable[[Any, RandomState], str]] = {
    "setcover": _set_cover,
    "cauctions": _auction,
    "facilities": _facilities,
    "indset": _independent_set,
}
