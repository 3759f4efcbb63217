"""For each content, a picture in which a mistake would show. Each function returns its caption."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from batchmill.hdc.encoding import packing_of
from batchmill.nasbench101.columns import FINAL, PART, VALIDATION
from batchmill.report.drawing import short
from batchmill.store.reader import Artifact

_CLASSES, _PARTS, _ROWS, _SIDE = 26, 9, 50, 64  # the most that are drawn; _ROWS for each class, _SIDE in pixels


def draw_artifact(artifact: Artifact, figure: Figure) -> str:
    parts = [part for part in artifact.parts if artifact.facts(part)["rows"]][:_PARTS]
    return _PICTURES[artifact.manifest["content"]](artifact, parts, figure) if parts else "It has no rows."


def _sample_grid(artifact: Artifact, parts: list[str], figure: Figure) -> str:
    names, parts = artifact.manifest["classes"][:12], parts[:4]
    columns = 15 // len(parts)
    figure.set_figheight(0.5 + 0.33 * len(names))
    for axes, part in zip(figure.subplots(1, len(parts), sharey=True, squeeze=False)[0], parts, strict=True):
        x = artifact.array(f"{part}/x")
        step = math.ceil(max(x.shape[2:]) / _SIDE)
        small = x[:, : 3 if x.shape[1] >= 3 else 1, ::step, ::step]
        grid = np.full((len(names), small.shape[2] + 1, columns, small.shape[3] + 1, 3), 255, np.uint8)
        for label in range(len(names)):
            rows = _of_class(artifact, part, label, columns)
            grid[label, :-1, : len(rows), :-1] = small[rows].transpose(2, 0, 3, 1)
        image = grid.reshape(len(names) * grid.shape[1], -1, 3)
        axes.imshow(image, extent=(0, columns, len(names) - 0.5, -0.5), interpolation="none")
        axes.set(title=short(part), xticks=[], frame_on=False)
        axes.set_yticks(range(len(names)), [short(name) for name in names])
        axes.tick_params(length=0)
    return "Images of each class, from each part."


def _feature_means(artifact: Artifact, parts: list[str], figure: Figure) -> str:
    names, parts = artifact.manifest["classes"][:_CLASSES], list(dict.fromkeys([parts[0], parts[-1]]))
    xs = {part: artifact.array(f"{part}/x").reshape(artifact.facts(part)["rows"], -1) for part in parts}
    xs = {part: x[:, :: x.shape[1] // 2000 + 1] for part, x in xs.items()}
    sample = np.nan_to_num(xs[parts[0]][_spread(np.arange(len(xs[parts[0]])), 2000)]).astype(float)
    centre, spread = sample.mean(0), np.where(sample.std(0) > 0, sample.std(0), 1)
    figure.set_figheight(max(2.5, 1 + 0.15 * len(names)))
    panels = figure.subplots(1, len(parts), sharey=True, squeeze=False)[0]
    for axes, part in zip(panels, parts, strict=True):
        means = _class_means(artifact, part, xs[part].__getitem__)
        image = axes.imshow((means - centre) / spread, "RdBu_r", vmin=-2, vmax=2, aspect="auto", interpolation="none")
        axes.set(title=short(part), xlabel="feature")
        axes.locator_params("x", integer=True)
        axes.set_yticks(range(len(names)), [short(name) for name in names])
    figure.colorbar(image, ax=panels)
    return f"Each class's mean, in standard deviations of {parts[0]}. The parts should look alike."


def _level_histogram(artifact: Artifact, parts: list[str], figure: Figure) -> str:
    axes, levels = figure.subplots(), 2 ** artifact.manifest["quantizer"]["bits"]
    xs = {part: artifact.array(f"{part}/x") for part in parts}
    samples = {part: x[_spread(np.arange(len(x)), max(1, 2_000_000 // x[0].size))] for part, x in xs.items()}
    _histograms(axes, samples, np.arange(levels + 1) - 0.5, "level")
    _log_shares(axes)
    return "The share of values at each level. Spikes at the ends may be clipping; a narrow hump wastes bits."


def _class_similarity(artifact: Artifact, parts: list[str], figure: Figure) -> str:
    settings, names = artifact.manifest["encoder"], artifact.manifest["classes"][:_CLASSES]
    packing = packing_of({**settings, "name": "rff-gvsa"})  # which unpacks every encoder to group elements
    circle = np.exp(2j * np.pi * np.arange(settings["order"]) / settings["order"]).astype(np.complex64)

    def directions(part: str) -> NDArray[Any]:
        def on_circle(rows: NDArray[np.int64]) -> NDArray[Any]:
            elements = np.empty((len(rows), packing.width), np.float32)
            packing.unpack(artifact.array(f"{part}/x"), rows, elements)
            return np.asarray(circle[elements.astype(np.uint8)].view(np.float32))

        means = _class_means(artifact, part, on_circle)
        present = ~np.isnan(means[:, 0])
        if present.sum() > 1:
            means -= means[present].mean(0)
        return np.asarray(means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-9))

    figure.set_figheight(max(3, 1 + 0.15 * len(names)))
    axes = figure.subplots()
    figure.colorbar(axes.imshow(directions(parts[0]) @ directions(parts[-1]).T, "RdBu_r", vmin=-1, vmax=1))
    axes.set(ylabel=short(parts[0]), xlabel=short(parts[-1]), xticks=range(0, len(names), 1 + len(names) // 14))
    axes.set_yticks(range(len(names)), [f"{short(name)}  {number}" for number, name in enumerate(names)])
    return "The cosine between centred class means. If the encoding keeps similarity, the diagonal stands out."


def _table_accuracies(artifact: Artifact, parts: list[str], figure: Figure) -> str:
    final = artifact.array(f"{PART}/metrics")[..., FINAL, VALIDATION]
    budgets = {f"{epochs} epochs": final[:, n] for n, epochs in enumerate(artifact.manifest["budgets"])}
    return _accuracies(budgets, figure, "each training run")


def _label_accuracies(artifact: Artifact, parts: list[str], figure: Figure) -> str:
    return _accuracies({part: artifact.array(f"{part}/raw_val_acc") for part in parts}, figure, "each cell's label")


def _accuracies(values: Mapping[str, NDArray[Any]], figure: Figure, what: str) -> str:
    axes = figure.subplots()
    _histograms(axes, values, 60, "validation accuracy")
    _log_shares(axes)
    return f"The final validation accuracy of {what}. Runs near 0.1 diverged."


def _graph_sizes(artifact: Artifact, parts: list[str], figure: Figure) -> str:
    figure.set_figheight(4)
    panels = figure.subplots(2, 2).flat
    for column, (axes, name) in enumerate(
        zip(panels, ("constraints", "variables", "edges", "candidates"), strict=True)
    ):
        sizes = {part: artifact.array(f"{part}/sizes")[:, column] for part in parts}
        least, most = min(map(np.min, sizes.values())), max(map(np.max, sizes.values()))
        width = (most - least) // 30 + 1
        _histograms(axes, sizes, np.arange(least - width, most + 2 * width + 1, width) - 0.5, name)
        axes.locator_params("x", integer=True, nbins=4)
    return "The samples' sizes, and their numbers of candidates."


def _histograms(axes: Axes, values: Mapping[str, NDArray[Any]], bins: Any, label: str) -> None:
    edges = np.histogram_bin_edges(np.concatenate([array.ravel() for array in values.values()]), bins)
    lines = [axes.stairs(np.histogram(array, edges)[0] / array.size, edges) for array in values.values()]
    axes.set(xlabel=label, ylabel="share")
    axes.legend(lines, [short(name) for name in values], frameon=False)


def _log_shares(axes: Axes) -> None:
    """The default labels are TeX, which is switched off so that names stay text."""
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")


def _class_means(artifact: Artifact, part: str, read: Callable[[NDArray[np.int64]], NDArray[Any]]) -> NDArray[Any]:
    """From a sample of each class. One that the part lacks is NaN, which is drawn blank."""
    labels = range(min(_CLASSES, len(artifact.manifest["classes"])))
    samples = (read(_of_class(artifact, part, label, _ROWS)) for label in labels)
    return np.stack([rows.mean(0) if len(rows) else np.full(rows.shape[1], np.nan) for rows in samples])


def _of_class(artifact: Artifact, part: str, label: int, count: int) -> NDArray[np.int64]:
    return _spread(np.flatnonzero(artifact.array(f"{part}/y") == label), count)


def _spread(rows: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows)), dtype=np.int64)]


_PICTURES: dict[str, Callable[[Artifact, list[str], Figure], str]] = {
    "images": _sample_grid,
    "features": _feature_means,
    "levels": _level_histogram,
    "hypervectors": _class_similarity,
    "cells": _table_accuracies,
    "predictor": _label_accuracies,
    "graphs": _graph_sizes,
}
