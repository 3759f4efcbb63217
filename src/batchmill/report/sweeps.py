"""A sweep's scores against each of its parameters, and against the artifacts' size."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from batchmill.config.sweeps import Member, spelled
from batchmill.evaluate.scores import Mean
from batchmill.report.drawing import drawn, short
from batchmill.summary import printable

_MOST_IN_LEGEND = 10

Point = tuple[dict[str, str], Mean]  # the swept values of a data set, and its score


def sweep_plots(name: str, members: Mapping[str, Member], scores: Sequence[Mean]) -> Iterator[tuple[str, str]]:
    """A figure for each metric and training set-up."""
    figures: dict[tuple[str, int], list[Point]] = {}
    seen: Counter[tuple[str, str]] = Counter()  # a data set that is trained for several lengths goes in several figures
    for score in scores:
        if score.dataset in members and not score.metric.startswith("random"):
            title = f"{name}: {score.metric} on {score.test}, trained on {score.train}"
            seen[title, score.dataset] += 1
            swept = {key: spelled(value) for key, value in members[score.dataset].swept.items()}
            figures.setdefault((title, seen[title, score.dataset]), []).append((swept, score))
    return (drawn(partial(_draw, title, points)) for (title, _), points in figures.items())


def _draw(title: str, points: list[Point], figure: Figure) -> str:
    keys = list(dict.fromkeys(key for swept, _ in points for key in swept))
    rows, columns = len(keys) // 3 + 1, min(3, len(keys) + 1)
    figure.set_size_inches(3.3 * columns, 3 * rows)
    panels = [figure.add_subplot(rows, columns, number + 1) for number in range(len(keys) + 1)]
    for axes, key in zip(panels, keys, strict=False):
        _against_parameter(axes, key, [point for point in points if key in point[0]])
    sizes, values = [score.bytes for _, score in points], [score.mean for _, score in points]
    panels[-1].plot(sizes, values, "o", markersize=4)
    panels[-1].set(xlabel="bytes")
    panels[-1].xaxis.set_major_formatter(EngFormatter("B"))
    panels[-1].locator_params("x", nbins=4)
    panels[0].set_ylabel(points[0][1].metric)
    epochs = ", ".join(map(str, sorted({score.epochs for _, score in points})))
    return f"{title} (epochs: {epochs}). Bars are one standard deviation over the seeds."


def _against_parameter(axes: Axes, key: str, points: list[Point]) -> None:
    """A line for each setting of the other parameters."""
    texts = list(dict.fromkeys(swept[key] for swept, _ in points))
    try:
        places, style = {text: float(text) for text in texts}, "-o"
    except ValueError:
        places, style = {text: float(number) for number, text in enumerate(texts)}, ":o"
    lines: dict[str, list[Any]] = {}
    for swept, score in points:
        others = ", ".join(f"{other}={short(text)}" for other, text in swept.items() if other != key)
        lines.setdefault(others, []).append((places[swept[key]], score.mean, score.deviation))
    for label, line in lines.items():
        x, y, deviation = zip(*sorted(line), strict=True)
        axes.errorbar(x, y, deviation, fmt=style, markersize=4, capsize=2, label=printable(label))
    if style == "-o" and 0 < 8 * min(places.values()) <= max(places.values()):
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xticks(list(places.values()), [short(text) for text in places], rotation=30 if len(places) > 4 else 0)
    axes.set_xlabel(key)
    if 1 < len(lines) <= _MOST_IN_LEGEND:
        axes.legend(fontsize=7, frameon=False)
