"""Train the baseline that fits a data set, and save its scores."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

import torch

from batchmill.atomic import write_text
from batchmill.baselines import binary, class_means, gcnn, group, linear, predictor
from batchmill.config.evaluate import Trial
from batchmill.config.spec import Outline
from batchmill.errors import BatchmillError
from batchmill.store.reader import manifest

_BASELINES: dict[str, ModuleType] = {  # by encoder, or else by content
    "rff-hdc": binary,
    "rff-gvsa": group,
    "linear-hdc": class_means,
    "images": linear,
    "features": linear,
    "levels": linear,
    "predictor": predictor,
    "graphs": gcnn,
}
_LEAST_ROWS_SEEN = 6000  # in fewer steps the paper's weights stay so near 0 that rounding them loses what they learned


def run_trial(trial: Trial, swept: Mapping[str, str], artifact: Path, output: Path) -> None:
    found = manifest(artifact)
    trial.check_fits(Outline.of(found))
    for part in (trial.train, trial.test):
        if not found["parts"][part]["rows"]:
            raise BatchmillError(f"{artifact} has no rows in {part}, so there is nothing to evaluate")
    baseline = _BASELINES[found["encoder"]["name"] if "encoder" in found else found["content"]]
    least = math.ceil(_LEAST_ROWS_SEEN / found["parts"][trial.train]["rows"]) if baseline in (binary, group) else 1
    epochs = trial.epochs or max(baseline.EPOCHS, least)
    torch.set_num_threads(1)  # more threads would add in another order, and so give another score
    metrics = baseline.evaluate(artifact, trial.train, trial.test, epochs, trial.seed)
    facts = {"epochs": epochs, "bytes": artifact.stat().st_size, "digest": found["digest"], "swept": swept}
    write_text(output, json.dumps(trial.model_dump() | facts | {"metrics": metrics}, indent=2) + "\n")
