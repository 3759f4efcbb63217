"""The scores of many trials as one table."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from batchmill.atomic import write_text

_FIRST, _LAST = ("dataset", "seed", "metric", "value"), ("train", "test", "epochs", "bytes")


@dataclass(frozen=True)
class Mean:
    """One metric of one set-up, over its seeds."""

    dataset: str
    train: str
    test: str
    epochs: int
    bytes: int
    metric: str
    values: list[float]

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def deviation(self) -> float:
        return math.sqrt(sum((value - self.mean) ** 2 for value in self.values) / max(1, len(self.values) - 1))


def read_trials(files: Iterable[Path]) -> list[dict[str, Any]]:
    """Each trial once, though one file may name the default epochs and another leave them out."""
    trials = [json.loads(file.read_bytes()) for file in files]
    return list({json.dumps(trial): trial for trial in trials}.values())


def write_scores(trials: Sequence[Mapping[str, Any]], output: Path) -> None:
    """A row for each metric of each trial."""
    keys = sorted({key for trial in trials for key in trial["swept"]})
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow([*_FIRST, *(_cell(f"sweep.{key}" if key in _FIRST + _LAST else key) for key in keys), *_LAST])
    for trial in trials:
        values = trial["swept"]
        settings = [*(_cell(values[key]) if key in values else "" for key in keys), *(trial[key] for key in _LAST)]
        for metric, value in trial["metrics"].items():
            table.writerow([trial["dataset"], trial["seed"], metric, value, *settings])
    write_text(output, text.getvalue())


def means(trials: Iterable[Mapping[str, Any]]) -> list[Mean]:
    values: dict[tuple[Any, ...], list[float]] = {}
    for trial in trials:
        for metric, value in trial["metrics"].items():
            values.setdefault((trial["dataset"], *(trial[key] for key in _LAST), metric), []).append(value)
    return [Mean(*setting, found) for setting, found in values.items()]  # type: ignore[call-arg]


def table_of(scores: Iterable[Mean]) -> list[list[str]]:
    rows = [["data set", "train", "test", "metric", "epochs", "seeds", "mean", "deviation"]]
    for score in scores:
        numbers = [str(score.epochs), str(len(score.values)), f"{score.mean:.4f}"]
        deviation = f"{score.deviation:.4f}" if len(score.values) > 1 else ""
        rows.append([score.dataset, score.train, score.test, score.metric, *numbers, deviation])
    return rows


def _cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula. Names cannot; swept values can."""
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[+-]?[\d.]+(e[+-]?\d+)?", text)
    return f"'{text}" if formula else text
