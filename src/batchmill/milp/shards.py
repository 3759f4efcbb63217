"""A shard: one job's share of a part. It has its own endless row of episodes, and takes them until it is full."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from batchmill.config.milp import Milp
from batchmill.errors import BatchmillError
from batchmill.milp.episodes import Episodes, Solved
from batchmill.milp.files import files_by_part
from batchmill.milp.instances import Episode, File, key_of
from batchmill.milp.solving import AT_ROOT, FAILED, INFEASIBLE, SAMPLED, UNBOUNDED, UNSAMPLED

TRIES_PER_FILE = 10  # another seed can keep an instance from closing at the root

_REASONS = {
    AT_ROOT: "closed at the root (use harder instances, or `root_cuts: false`)",
    INFEASIBLE: "infeasible",
    UNBOUNDED: "unbounded",
    UNSAMPLED: "solved without asking the expert (raise `expert_probability` or `node_limit`)",
    FAILED: "failed in the LP solver",
}


class Shards:
    """`folder` keeps the solved episodes."""

    def __init__(self, spec: Milp, folder: Path) -> None:
        self._spec, self.episodes = spec, Episodes(folder, spec.solving())
        trials = Episodes(folder, spec.solving().model_copy(update={"expert_probability": 1.0}))
        self._files = files_by_part(spec, lambda file: trials.solved(self._visit(file, 0, 0), 1).rows > 0)

    def solved(self, part: str, shard: int) -> Iterator[Solved]:
        """The shard's episodes, with those that gave nothing. Only what no earlier run has kept is solved."""
        size = missing = self._spec.shards(part)[shard]
        barren, infeasible = Counter[str](), set[str]()
        for episode in self._row(part, shard, infeasible):
            yield (solved := self.episodes.solved(episode, missing))
            if not (missing := missing - solved.rows):
                return
            if solved.outcome == INFEASIBLE:
                infeasible.add(solved.instance)
            barren = Counter() if solved.outcome == SAMPLED else barren + Counter([solved.outcome])
            if barren.total() >= self._spec.patience:
                break
            hopeless = missing == size and part in self._files and not barren[UNSAMPLED]
            if hopeless and barren.total() >= TRIES_PER_FILE * len(self._files[part]):
                break
        reasons = "; ".join(f"{number} {_REASONS[outcome]}" for outcome, number in barren.most_common())
        advice = ". A higher `patience` tries more" if barren.total() >= self._spec.patience else ""
        raise BatchmillError(
            f"parts.{part}: its instances cannot give {self._spec.parts[part].size:,} samples. "
            f"The last {barren.total()} solves gave none: {reasons}{advice}"
        )

    def _row(self, part: str, shard: int, infeasible: set[str]) -> Iterator[Episode]:
        for turn in count():
            if problem := self._spec.origin(part).problem:
                yield Episode(problem, key_of(problem.model_dump(), self._spec.seed, part, shard, turn))
                continue
            visits = [self._visit(file, shard, turn) for file in self._files[part] if file.sha256 not in infeasible]
            if not visits:
                return
            yield from sorted(visits, key=lambda episode: episode.key)

    def _visit(self, file: File, shard: int, turn: int) -> Episode:
        return Episode(file, key_of(file.sha256, self._spec.seed, shard, turn))
