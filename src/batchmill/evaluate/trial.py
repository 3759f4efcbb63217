"""Train the baseline that fits a data set, and save its scores."""

import json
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


def run_trial(trial: Trial, swept: Mapping[str, str], artifact: Path, output: Path) -> None:
    found = manifest(artifact)
    trial.check_fits(Outline.of(found))
    for part in (trial.train, trial.test):
        if not found["parts"][part]["rows"]:
            raise BatchmillError(f"{artifact} has no rows in {part}, so there is nothing to evaluate")
    baseline = _BASELINES[found["encoder"]["name"] if "encoder" in found else found["content"]]
    epochs = trial.epochs or baseline.EPOCHS
    torch.set_num_threads(1)  # more threads would add in another order, and so give another score
    metrics = baseline.evaluate(artifact, trial.train, trial.test, epochs, trial.seed)
    facts = {"epochs": epochs, "bytes": artifact.stat().st_size, "digest": found["digest"], "swept": swept}
    write_text(output, json.dumps(trial.model_dump() | facts | {"metrics": metrics}, indent=2) + "\n")
