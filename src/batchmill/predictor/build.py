"""Build a `predictor` artifact from a table of cells."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from batchmill.config.predictor import Predictor
from batchmill.errors import BatchmillError
from batchmill.nasbench101.columns import VALIDATION
from batchmill.nasbench101.published import published_splits
from batchmill.nasbench101.table import NasBench101
from batchmill.predictor.draw import draw
from batchmill.predictor.inputs import inputs
from batchmill.predictor.labels import labels
from batchmill.store.writer import create, derived


def build_predictor(spec: Predictor, parent: Path, output: Path) -> None:
    table = NasBench101(parent)
    accuracies, unmeasured = labels(spec, table.runs(spec.epochs)[..., VALIDATION:].transpose(1, 0, 2).copy())
    diverged = unmeasured[:, 0] | unmeasured[:, 1]
    dropped = diverged & (spec.diverged == "drop")
    too_low = ~dropped & (accuracies[:, 0] < np.float32(spec.min_accuracy))
    usable = ~(dropped | too_low)
    if spec.parts:
        parts = draw(spec.parts, usable, spec.seed)
    else:
        parts = {name: rows[usable[rows]] for name, rows in published_splits(table).items()}
    made_up = unmeasured & (spec.diverged == "mean")
    if spec.mean is None or spec.std is None:
        rows = parts[spec.fit_on]
        mean, std = _moments(spec.fit_on, accuracies[rows[~made_up[rows, 0]], 0])
    else:
        mean, std = spec.mean, spec.std
    accuracies[made_up] = mean

    source = table.artifact.manifest
    counts = {"diverged_cells": diverged, "left_out_as_diverged": dropped, "left_out_below_min_accuracy": too_low}
    manifest = derived(source, spec.kind, spec.parameters(), content="predictor", synthetic=source["synthetic"])
    manifest["normalization"] = {"mean": mean, "std": std}
    manifest["counts"] = {name: int(cells.sum()) for name, cells in counts.items()}
    with create(output, manifest) as artifact:
        for part, rows in parts.items():
            artifact.describe(part, len(rows), diverged=int(diverged[rows].sum()))
            columns = inputs(*(table.columns[key].take(rows, 0) for key in ("num_vertices", "adjacency", "operations")))
            for key, raw in zip(("val_acc", "test_acc"), accuracies.take(rows, 0).T, strict=True):
                columns[key], columns[f"raw_{key}"] = (raw - np.float32(mean)) / np.float32(std), raw
            for key, column in {**columns, "diverged": diverged[rows].view(np.uint8), "ids": rows}.items():
                artifact.add(f"{part}/{key}", column)


def _moments(part: str, accuracies: NDArray[np.float32]) -> tuple[float, float]:
    """The sums are exact, so they do not depend on how NumPy orders them."""
    if not len(accuracies) or accuracies.min() == accuracies.max():
        raise BatchmillError(
            f"fit_on: the {len(accuracies)} measured accuracies of {part} have no spread; "
            "make the part larger, or give `mean` and `std`"
        )
    values = accuracies.astype(np.float64)
    mean = math.fsum(values.tolist()) / len(values)
    return mean, math.sqrt(math.fsum(np.square(values - mean).tolist()) / len(values))
