"""Solve each episode once. Its file is no rule's output, so Snakemake never deletes it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from batchmill.atomic import drafting
from batchmill.config.milp import GENERATOR_VERSION, Solving
from batchmill.config.part_names import WHOLE
from batchmill.graphs.packing import Packer
from batchmill.milp.instances import Episode, key_of
from batchmill.milp.solving import Recorder, load, versions
from batchmill.store.reader import manifest
from batchmill.store.writer import create


@dataclass(frozen=True)
class Solved:
    episode: Episode
    path: Path
    outcome: str
    instance: str  # the SHA-256 of its text
    rows: int  # how many of the file's samples are wanted


class Episodes:
    def __init__(self, folder: Path, settings: Solving) -> None:
        self._settings, self.versions = settings, {**versions(), "generator": GENERATOR_VERSION}
        self._folder = folder / key_of(settings.model_dump(), self.versions)

    def solved(self, episode: Episode, wanted: int) -> Solved:
        """Its first `wanted` samples, or all that it has. They are the same whichever file holds them."""
        whole, cut = self._folder / f"{episode.key}.h5", self._folder / f"{episode.key}-first-{wanted}.h5"
        if not (whole.exists() or cut.exists()):
            with drafting(whole.with_suffix(".lock")):  # another data set may be at it
                if not (whole.exists() or cut.exists()):
                    self._solve(episode, wanted, whole, cut)
        found = manifest(path := whole if whole.exists() else cut)
        return Solved(episode, path, found["outcome"], found["instance"], min(wanted, found["parts"][WHOLE]["rows"]))

    def _solve(self, episode: Episode, wanted: int, whole: Path, cut: Path) -> None:
        (text, suffix), random = episode.program(), episode.random(1)
        model = load(text, suffix, episode.name, self._settings, int(random.randint(1, 2**31 - 1)))
        recorder = Recorder(episode.name, self._settings, random, wanted)
        described = {
            "kind": "milp",
            "parameters": self._settings.model_dump(),
            "content": "graphs",
            "versions": self.versions,
            "instance": hashlib.sha256(text).hexdigest(),
            "outcome": recorder.solve(model),
        }
        with create(cut if recorder.cut_short else whole, described) as artifact:
            Packer(artifact, self._folder).add_part(WHOLE, recorder.samples)
