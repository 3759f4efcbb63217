"""Rows that are byte for byte the same in two parts: a leak that lies in the data itself."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from batchmill.store.writer import Stream, Writer

log = logging.getLogger(__name__)

_HASHED_BYTES = 1 << 18  # rows are copied to be hashed, and this many stay in the processor's cache


@dataclass(frozen=True)
class Part:
    """Labelled rows on their way to an artifact."""

    x: Stream
    columns: dict[str, NDArray[Any]]  # `y`, and any other array with one value a row


def add_parts(artifact: Writer, parts: Mapping[str, Part]) -> None:
    """Write the parts. Each one's `duplicates` and `shared_groups` count what another part has too."""
    hashes = {name: bytearray() for name in parts}
    for name, part in parts.items():
        x = replace(part.x, blocks=_hashing(part.x.blocks, hashes[name])) if len(parts) > 1 else part.x
        artifact.add_part(name, x, part.columns)
    facts = artifact.manifest["parts"]
    groups = {name: np.unique(part.columns["group"]) for name, part in parts.items() if "group" in part.columns}
    for name, own in groups.items():
        others = np.concatenate([own[:0], *(theirs for other, theirs in groups.items() if other != name)])
        facts[name] |= {"groups": len(own), "shared_groups": int(np.isin(own, others).sum())}
    if len(parts) > 1:
        for name, first, last in zip(parts, *_holders(list(hashes.values())), strict=True):
            facts[name]["duplicates"] = count = int(np.count_nonzero(first != last))
            if count:
                log.warning(
                    "Rows of %s that are also in another part: %s. See `drop_duplicates` of `split`", name, count
                )


def seen_earlier(parts: Iterable[Stream]) -> list[NDArray[np.bool_]]:
    """For each row of each part, whether a part before it has the same row."""
    hashes = [b"".join(map(_row_hashes, x.blocks)) for x in parts]
    return [first < number for number, first in enumerate(_holders(hashes)[0])]


def _hashing(blocks: Iterable[NDArray[Any]], hashes: bytearray) -> Iterator[NDArray[Any]]:
    for block in map(np.ascontiguousarray, blocks):
        hashes += _row_hashes(block)
        yield block


def _row_hashes(block: NDArray[Any]) -> bytes:
    """128 bits a row, so that no two different rows will ever share them by chance."""
    if not len(block):
        return b""
    rows = np.ascontiguousarray(block).reshape(-1).view(f"V{block[0].nbytes}")
    step = max(1, _HASHED_BYTES // rows.itemsize)
    return b"".join(b"".join(map(xxh3_128_digest, rows[at : at + step].tolist())) for at in range(0, len(rows), step))


def _holders(hashes: list[bytes] | list[bytearray]) -> tuple[list[NDArray[Any]], list[NDArray[Any]]]:
    """For each row of each part, the number of the first part that has it, and of the last."""
    high, low = np.frombuffer(b"".join(hashes), "<u8").reshape(-1, 2).T
    sizes = [len(part) // 16 for part in hashes]
    first = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    last, ranked = first.copy(), np.sort(high)  # sorting values is several times faster than sorting places
    suspects = np.flatnonzero(np.isin(high, ranked[1:][ranked[1:] == ranked[:-1]]))
    if len(suspects):
        rows = suspects[np.lexsort((low[suspects], high[suspects]))]  # stable, so equal rows stay in their parts' order
        opens = np.r_[True, (np.diff(high[rows]) | np.diff(low[rows])) != 0]
        run, starts = np.cumsum(opens) - 1, np.flatnonzero(opens)
        first[rows], last[rows] = first[rows[starts]][run], first[rows[np.r_[starts[1:], len(rows)] - 1]][run]
    cuts = np.cumsum(sizes)[:-1]
    return np.split(first, cuts), np.split(last, cuts)
