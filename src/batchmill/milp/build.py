"""Pack the shards of a `milp` data set into its artifact."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from batchmill.config.milp import Milp
from batchmill.config.part_names import WHOLE
from batchmill.graphs.packing import Packer
from batchmill.graphs.sample import Node, Sample
from batchmill.graphs.stored import Stored
from batchmill.milp.episodes import Solved
from batchmill.milp.instances import File
from batchmill.milp.shards import Shards
from batchmill.milp.solving import BARREN
from batchmill.sources.writing import listed
from batchmill.store.verifying import verified
from batchmill.store.writer import create


def build_milp(spec: Milp, folder: Path, output: Path) -> None:
    """An episode that `folder` lacks is solved here."""
    shards = Shards(spec, folder)
    parts = {
        part: [solved for shard in range(len(spec.shards(part))) for solved in shards.solved(part, shard)]
        for part in spec.parts
    }
    origins = [solved.episode.origin for episodes in parts.values() for solved in episodes]
    manifest = {
        "kind": spec.kind,
        "parameters": spec.parameters(),
        "files": listed((origin.path.name, origin.sha256) for origin in origins if isinstance(origin, File)),
        "credit": spec.credit,
        "content": "graphs",
        "versions": shards.episodes.versions,
    }
    with create(output, manifest) as artifact:
        packer = Packer(artifact, output.parent)
        for part, episodes in parts.items():
            outcomes = Counter(solved.outcome for solved in episodes)
            facts = packer.add_part(part, _samples(episodes))
            facts |= {outcome: outcomes[outcome] for outcome in BARREN}


def _samples(episodes: Iterable[Solved]) -> Iterator[Sample]:
    for solved in episodes:
        if solved.rows:
            stored = Stored(verified(solved.path), WHOLE)
            for row, depth in enumerate(stored.arrays["depths"][: solved.rows].tolist()):
                yield stored.sample(row, Node(solved.episode.name, solved.instance, solved.episode.key, depth))
