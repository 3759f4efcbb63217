"""Expand each entry with a `sweep`, and each entry below one, into one entry for each combination."""

import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

from batchmill.config.fields import MAX_NAME
from batchmill.config.patching import patched
from batchmill.errors import BatchmillError

MAX_MEMBERS = 10_000

Entry = Mapping[Any, Any]


@dataclass(frozen=True)
class Member:
    entry: Entry
    swept: dict[str, Any]  # the values that tell it from the other members, its own and those above it


def expand(entries: Mapping[str, Entry]) -> dict[str, dict[str, Member]]:
    """The data sets that each entry stands for, by name. An entry that is not swept stands for itself."""
    done: dict[str, dict[str, Member]] = {}

    def members(name: str, below: tuple[str, ...]) -> dict[str, Member]:
        if name not in done:
            found: dict[str, Member] = {}
            for member in combinations(name, (*below, name)):
                found[_member_name(name, member.swept)] = member
                _refuse_too_many(name, len(found))
            done[name] = found
        return done[name]

    def combinations(name: str, chain: tuple[str, ...]) -> Iterator[Member]:
        for own in _own_combinations(name, entries[name].get("sweep")):
            entry = reduce(patched, map(_nested, own, own.values()), _without_sweep(entries[name]))
            parent = str(entry.get("from"))
            if "from" not in entry or parent not in entries or parent in chain:  # a wrong link is reported later
                yield Member(entry, own)
                continue
            for above, member in members(parent, chain).items():
                inherited = {f"{parent}.{key}" if key in own else key: value for key, value in member.swept.items()}
                yield Member({**entry, "from": above}, dict(sorted((inherited | own).items())))

    return {name: members(name, ()) for name in entries}


def spelled(value: Any) -> str:
    """A swept value as text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _own_combinations(name: str, sweep: Any) -> list[dict[str, Any]]:
    if sweep is None:
        return [{}]
    where = f"datasets.{name}.sweep"
    if not isinstance(sweep, Mapping):
        raise BatchmillError(f"{where}: must hold keys with lists of values, as in {{dim: [1000, 10000]}}")
    for key, values in sweep.items():
        if not re.fullmatch(r"[\w+-]+(\.[\w+-]+)*", str(key)) or key == "sweep":
            raise BatchmillError(f"{where}.{key}: must be a key of the entry, or a dotted one as in parts.train.size")
        if not isinstance(values, list) or not values:
            raise BatchmillError(f"{where}.{key}: must be a list of one or more values; found {values!r}")
        if len({_label(value) for value in values}) < len(values):
            raise BatchmillError(f"{where}.{key}: lists a value twice")
    _refuse_too_many(name, math.prod(map(len, sweep.values())))
    keys = sorted(sweep, key=str)
    return [dict(zip(map(str, keys), values, strict=True)) for values in product(*(sweep[key] for key in keys))]


def _refuse_too_many(name: str, count: int) -> None:
    if count > MAX_MEMBERS:
        raise BatchmillError(f"datasets.{name}.sweep: it makes over {MAX_MEMBERS:,} data sets, which is the limit")


def _without_sweep(entry: Entry) -> dict[Any, Any]:
    return {key: value for key, value in entry.items() if key != "sweep"}


def _nested(dotted: str, value: Any) -> dict[str, Any]:
    first, _, rest = dotted.partition(".")
    return {first: _nested(rest, value) if rest else value}


def _member_name(name: str, swept: Mapping[str, Any]) -> str:
    full = f"{name}@{','.join(f'{key}={_label(value)}' for key, value in swept.items())}" if swept else name
    if len(full.encode()) > MAX_NAME:
        raise BatchmillError(f"datasets.{name}.sweep: the name {full} is over {MAX_NAME} bytes; sweep fewer keys")
    return full


def _label(value: Any) -> str:
    """A value as part of a file name. If that loses something, a hash keeps it apart from the others."""
    if isinstance(value, list) and value and all(type(item) in (int, float) for item in value):
        return "_".join(map(spelled, value))
    text = spelled(value)
    if re.fullmatch(r"[\w.+-]{1,40}", text):
        return text
    words = "_".join(re.findall(r"[\w.+-]+", text))[-32:]
    return f"{words}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
