"""Fit a quantiser on one part, and write the levels of all."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.config.quantize import Quantize
from batchmill.config.spec import Outline
from batchmill.duplicates import Part, add_parts
from batchmill.quantize.levels import Quantizer, refuse_values, strips
from batchmill.store.reader import Artifact
from batchmill.store.writer import Stream, create, derived


def build_quantize(spec: Quantize, parent_path: Path, output: Path) -> None:
    parent = Artifact(parent_path)
    spec.outline(Outline.of(parent.manifest))
    low, high = spec.range or _fit(parent, spec.fit_on)
    settings = {"bits": spec.bits, "input": parent.manifest["content"], "low": low, "high": high}
    quantizer = Quantizer(settings)
    clipped = dict.fromkeys(parent.parts, 0)

    def levels(part: str) -> Iterator[NDArray[np.uint8]]:
        for block in _checked_blocks(parent, part):
            if spec.range or part != spec.fit_on:
                clipped[part] += quantizer.outside(block)
            yield quantizer(block)

    manifest = derived(parent.manifest, spec.kind, spec.parameters(), content="levels", quantizer=settings)
    parts = {
        part: Part(Stream(parent.array(f"{part}/x").shape, np.uint8, levels(part)), parent.columns(part))
        for part in parent.parts
    }
    with create(output, manifest) as artifact:
        add_parts(artifact, parts)
        for part in parts:
            artifact.manifest["parts"][part]["clipped"] = clipped[part]


def _fit(parent: Artifact, part: str) -> tuple[list[float], list[float]]:
    """The least and the greatest value of each feature."""
    low: Any = np.inf
    high: Any = -np.inf
    for block in _checked_blocks(parent, part, finite=True):
        for strip in strips(block):
            low = np.minimum(low, strip.min(axis=0).reshape(-1, block[0].size).min(axis=0))
            high = np.maximum(high, strip.max(axis=0).reshape(-1, block[0].size).max(axis=0))
    # Adding 0 turns -0.0 into 0.0: which of the two is the least depends on the processor.
    return (low + 0.0).tolist(), (high + 0.0).tolist()


def _checked_blocks(parent: Artifact, part: str, finite: bool = False) -> Iterator[NDArray[Any]]:
    row, where = 0, f"{parent.path}, part {part}"
    for block in parent.blocks(part):
        if block.dtype.kind == "f" and not np.isfinite(block).all():
            refuse_values(np.isnan(block), "NaN", where, row)
            if finite:
                refuse_values(np.isinf(block), "infinite, so no range can be fitted", where, row)
        yield block
        row += len(block)
