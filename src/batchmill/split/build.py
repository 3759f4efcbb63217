"""Write the rows that a split draws."""

import logging
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.config.spec import Outline
from batchmill.config.split import Split
from batchmill.duplicates import Part, add_parts, seen_earlier
from batchmill.errors import BatchmillError
from batchmill.split.draw import Indices, draw
from batchmill.split.labels import Labels
from batchmill.store.reader import Artifact
from batchmill.store.writer import Stream, create, derived

log = logging.getLogger(__name__)

Drawn = Mapping[str, tuple[str, Indices]]


def build_split(spec: Split, parent_path: Path, output: Path) -> None:
    parent = Artifact(parent_path)
    spec.outline(Outline.of(parent.manifest))
    labels, group = Labels(parent.manifest["classes"], spec.groups), _groups_to_keep(spec, parent)
    drawn = draw(spec, labels, {part: parent.array(f"{part}/y") for part in parent.parts}, group)
    if group:
        _check_whole(spec, drawn, group)
    kept = _without_duplicates(parent, drawn) if spec.drop_duplicates else drawn
    parts = {}
    for name, (source, rows) in kept.items():
        columns = {key: column[rows] for key, column in parent.columns(source).items()}
        parts[name] = Part(_rows(parent, source, rows), columns | {"y": labels.of_class[columns["y"]]})
    with create(output, derived(parent.manifest, spec.kind, spec.parameters(), classes=labels.names)) as artifact:
        for name, array in parent.shared().items():
            artifact.add(name, array)
        add_parts(artifact, parts)
        for name in parts if spec.drop_duplicates else ():
            artifact.manifest["parts"][name]["dropped_duplicates"] = len(drawn[name][1]) - len(kept[name][1])


def _groups_to_keep(spec: Split, parent: Artifact) -> dict[str, Indices] | None:
    if not ("grouped_by" in parent.manifest if spec.keep_groups is None else spec.keep_groups):
        return None
    sources = spec.by_source(parent.parts)
    if any("group" not in parent.columns(source) for source in sources):
        raise BatchmillError(
            f"keep_groups: the rows of {spec.parent} have no group; they get one from a table's `group` column, "
            "an array named `group`, or UCI-HAR's subject files"
        )
    return {source: parent.array(f"{source}/group") for source in sources}


def _check_whole(spec: Split, drawn: Drawn, group: Mapping[str, Indices]) -> None:
    """The draw keeps groups whole within one part of the parent, but the parent's parts may share some."""
    held = {name: np.unique(group[source][rows]) for name, (source, rows) in drawn.items()}
    for first, second in combinations(held, 2):
        if shared := len(np.intersect1d(held[first], held[second], assume_unique=True)):
            same = drawn[first][0] == drawn[second][0]
            cause = "divide them by class" if same else f"draw from parts of {spec.parent} that already share them"
            raise BatchmillError(
                f"keep_groups: {first} and {second} would share {shared} of their groups, because they {cause}; "
                "draw both from one part by `fraction`, or accept the overlap with `keep_groups: false`"
            )
    for name, (_, rows) in drawn.items():
        log.info("%s has %s rows in %s whole groups", name, len(rows), len(held[name]))


def _without_duplicates(parent: Artifact, drawn: Drawn) -> Drawn:
    kept, seen = {}, seen_earlier(_rows(parent, source, rows) for source, rows in drawn.values())
    for (name, (source, rows)), repeated in zip(drawn.items(), seen, strict=True):
        if repeated.all():
            raise BatchmillError(f"drop_duplicates: all {len(rows)} rows of {name} are also in an earlier part")
        kept[name] = source, rows[~repeated]
    return kept


def _rows(parent: Artifact, source: str, rows: Indices) -> Stream:
    def blocks() -> Iterator[NDArray[Any]]:
        start = 0
        for block in parent.blocks(source):
            first, last = np.searchsorted(rows, [start, start + len(block)])
            yield block if last - first == len(block) else block.take(rows[first:last] - start, axis=0)
            start += len(block)

    x = parent.array(f"{source}/x")
    return Stream((len(rows), *x.shape[1:]), x.dtype, blocks())
