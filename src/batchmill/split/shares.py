"""Divide a number of rows among classes, so that the shares add up exactly."""

import math
from collections.abc import Sequence
from fractions import Fraction


def even_shares(total: int, room: Sequence[int]) -> list[int]:
    """Shares that are equal to within one. The odd rows go where there is most room."""
    share, odd = divmod(total, len(room))
    roomiest = set(sorted(range(len(room)), key=lambda index: -room[index])[:odd])
    return [share + (index in roomiest) for index in range(len(room))]


def even_room(room: Sequence[int]) -> int:
    """The largest total whose even shares fit."""
    least = min(room)
    return sum(min(rows, least + 1) for rows in room)


def rounded_shares(total: int, ideal: Sequence[Fraction], room: Sequence[int], owed: Sequence[Fraction]) -> list[int]:
    """Round each ideal share down or up so that they add up to `total`, which must fit the room.

    `owed` is what earlier parts lost by rounding. Paying it back keeps a class from always being rounded
    the same way, which would skew the last part.
    """
    shares = [min(math.floor(share), rows) for share, rows in zip(ideal, room, strict=True)]
    while missing := total - sum(shares):
        step = 1 if missing > 0 else -1
        movable = [index for index in range(len(room)) if 0 <= shares[index] + step <= room[index]]
        within_one = [index for index in movable if abs(shares[index] + step - ideal[index]) < 1]
        ranked = sorted(within_one or movable, key=lambda i: step * (shares[i] - ideal[i] - owed[i]))
        for index in ranked[: abs(missing)]:
            shares[index] += step
    return shares
