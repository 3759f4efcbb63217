"""The page: scores, sweep plots, and a card for each artifact."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from batchmill import summary
from batchmill.config.catalogue import Config
from batchmill.errors import BatchmillError
from batchmill.evaluate.scores import means, read_trials, table_of
from batchmill.report.drawing import drawn
from batchmill.report.pictures import draw_artifact
from batchmill.report.sweeps import sweep_plots
from batchmill.store.reader import Artifact


def page(config: Config, files: Mapping[str, Path], trial_files: Iterable[Path]) -> str:
    """It shows what is built. A score is left out once its artifact has changed."""
    artifacts, unreadable = {}, []
    for name, file in files.items():
        try:
            if file.exists():
                artifacts[name] = Artifact(file)
        except BatchmillError as error:
            unreadable.append(str(error))
    digests = {name: artifact.manifest["digest"] for name, artifact in artifacts.items()}
    trials = read_trials(filter(Path.exists, trial_files))
    scores = means(trial for trial in trials if trial["digest"] == digests.get(trial["dataset"]))
    template = Path(__file__).with_name("page.html").read_text("utf-8")
    return (
        Environment(autoescape=True, undefined=StrictUndefined)
        .from_string(template)
        .render(
            unreadable=unreadable,
            scores=table_of(scores) if scores else None,
            plots=[plot for name, members in config.sweeps.items() for plot in sweep_plots(name, members, scores)],
            cards=[_card(name, artifact, config) for name, artifact in artifacts.items()],
        )
    )


def _card(name: str, artifact: Artifact, config: Config) -> dict[str, Any]:
    facts = summary.facts(artifact)
    if parent := getattr(config.datasets[name], "parent", None):
        facts.insert(1, ("from", parent))
    picture, caption = drawn(lambda figure: draw_artifact(artifact, figure))
    return {"name": name, "facts": facts, "counts": summary.counts(artifact), "picture": picture, "caption": caption}
