"""Branching samples, in CPU time on one thread: solving, importing, and loading beside gzipped pickles.

The samples are solved here, from random instances of the papers' sizes. The large stores are synthetic: many
copies of those samples, each with its variables in another order, so that the copies share nothing that real
episodes would not. `--samples 150000` packs a set-cover store of the Hybrid paper's size.
If BATCHMILL_TEST_DATA is set, the sample files in its branching/hybrid are measured too.
"""

import argparse
import gc
import gzip
import multiprocessing
import os
import pickle
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from batchmill.branching.build import build_branching
from batchmill.config.branching import Branching
from batchmill.config.milp import FAMILIES, Milp
from batchmill.graphs.packing import Packer
from batchmill.graphs.sample import Node, Sample
from batchmill.graphs.stored import Stored
from batchmill.milp import solving
from batchmill.milp.build import build_milp
from batchmill.store.reader import Artifact
from batchmill.store.writer import create
from batchmill.unpickling import unpickle

DEMO = {"family": "setcover", "rows": 150, "columns": 300, "density": 0.1}
REAL = "real Hybrid files"
SOLVED = {"setcover": 32, "cauctions": 48, "facilities": 12, "indset": 32}
COPIED = {"setcover": 12_000, "cauctions": 20_000, "facilities": 2_400, "indset": 20_000, REAL: 15_000}


def fresh(work: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, where no earlier allocation hides page faults or raises the peak."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def peak() -> str:
    return f"{int(re.findall(r'VmHWM:.*?([0-9]+)', Path('/proc/self/status').read_text())[0]) / 1024:,.0f}"


def generate(path: Path, size: int, settings: dict[str, Any]) -> list[str]:
    """The solver's time is its search and its strong-branching calls. Reading the instance counts against us."""
    spent: Counter[str] = Counter()

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            spent[name] += time.process_time() - start
            return result

        return call

    class Model(solving.pyscipopt.Model):
        optimize = timed("search", solving.pyscipopt.Model.optimize)
        getVarStrongbranch = timed("expert", solving.pyscipopt.Model.getVarStrongbranch)

    spec = Milp.check({**settings, "parts": {"train": {"size": size}}})
    with (
        patch.object(solving.pyscipopt, "Model", Model),
        patch.object(solving.Recorder, "_decide", timed("callback", solving.Recorder._decide)),
    ):
        timed("all", build_milp)(spec, path.with_name("shards"), path)
    ours = 1 - (spent["search"] - spent["callback"] + spent["expert"]) / spent["all"]
    return [spec.candidates, f"{size}", f"{spent['all'] / size:.3f}", f"{ours:.1%}"]


def samples_of(path: Path) -> list[Sample]:
    stored = Stored(artifact := Artifact(path), artifact.parts[0])
    nodes = zip(stored.arrays["instances"].tolist(), stored.arrays["depths"].tolist(), strict=True)
    return [stored.sample(row, Node("", str(instance), depth=depth)) for row, (instance, depth) in enumerate(nodes)]


def write_pickles(samples: list[Sample], folder: Path) -> list[Path]:
    """In Hybrid's node layout. Its 73 further columns are constant here, so real files are larger and slower."""

    def doubles(values: Any) -> Any:  # the solver's own fill all their bits
        return np.where(values % 1, values.astype(np.float64) * (1 + 1e-9), values)

    folder.mkdir()
    for number, sample in enumerate(samples):
        scores = np.full(len(sample.variables), -1.0)
        scores[sample.candidates] = doubles(sample.scores)
        variables = np.hstack([doubles(sample.variables), np.full((len(scores), 73), -1.0)])
        edges = {"indices": sample.edge_index.astype(np.int32), "values": sample.edges[:, None]}
        state = [variables, doubles(sample.constraints), edges]
        obss = [state, int(sample.candidates[sample.choice]), {"depth": sample.node.depth, "scores": scores}, None]
        content = {"type": "node", "instance": sample.node.instance, "obss": obss, "max_depth": 20}
        (folder / f"sample_{number}.pkl").write_bytes(gzip.compress(pickle.dumps(content), 6))
    return sorted(folder.iterdir())


def read_pickle(file: Path) -> tuple[Any, ...]:
    with gzip.open(file) as stream:
        (variables, constraints, edges), chosen, extras, _ = unpickle(stream.read(), file.name)["obss"]
    candidates = np.flatnonzero(extras["scores"] != -1)
    graph = constraints, edges["indices"], edges["values"], variables[:, :19]
    return *graph, candidates, extras["scores"][candidates], np.argmax(candidates == chosen)


def pack_copies(source: Path, path: Path, count: int) -> list[str]:
    samples = sorted(samples_of(source), key=lambda sample: str(sample.node.instance))
    random, making = np.random.RandomState(0), 0.0

    def copies() -> Iterator[Sample]:
        nonlocal making
        for number in range(count):
            start, (copy, row) = time.process_time(), divmod(number, len(samples))
            sample = samples[row]
            if not row or sample.node.instance != samples[row - 1].node.instance:
                order = random.permutation(len(sample.variables))
                places = order.argsort().astype(np.uint32)
            sample = replace(
                sample,
                constraints=sample.constraints * np.float32(1 + copy / 4096),
                edge_index=np.stack([sample.edge_index[0], places.take(sample.edge_index[1])]),
                variables=sample.variables.take(order, axis=0),
                candidates=places.take(sample.candidates),
                scores=sample.scores * np.float32(1 + copy / 4096),
                node=replace(sample.node, instance=f"{sample.node.instance}-{copy}"),
            )
            making += time.process_time() - start
            yield sample

    start = time.process_time()
    with create(path, {"kind": "branching", "parameters": {}, "content": "graphs"}) as artifact:
        edges = Packer(artifact, path.parent).add_part("train", copies())["edges"]
    rate = count / (time.process_time() - start - making)
    return [f"{count:,}", f"{edges:,}", f"{path.stat().st_size / 1e6:,.0f}", f"{rate:,.0f}", peak()]


def load(path: Path, files: list[Path], batch_size: int) -> list[str]:
    import torch
    from measure import cpu_seconds, use_one_thread
    from torch.utils.data import DataLoader, RandomSampler

    import batchmill

    def join(items: list[tuple[Any, ...]]) -> list[Any]:
        constraints, indices, edges, variables, candidates, scores, choices = zip(*items, strict=True)
        counts = np.array([[len(one) for one in field] for field in (constraints, variables, candidates)])
        shifts = (counts.cumsum(axis=1) - counts)[:2].T
        floats = map(np.concatenate, (constraints, edges, variables, scores))
        indices = np.hstack([index + shift[:, None] for index, shift in zip(indices, shifts, strict=True)])
        candidates = np.hstack([own + shift[1] for own, shift in zip(candidates, shifts, strict=True)])
        longs = map(torch.as_tensor, (indices, candidates, np.array(choices), counts))
        return [*(torch.as_tensor(values, dtype=torch.float32) for values in floats), *longs]

    def rate(batches: Any, count: int) -> float:
        def train() -> None:
            for _batch in batches:  # as in a training loop, one batch is alive while the next is made
                pass

        return count / cpu_seconds(train, repeats=2)

    use_one_thread()
    dataset = batchmill.dataset(path, part := Artifact(path).parts[0])
    size = sum(tensor.nbytes for row in range(len(files)) for tensor in dataset[row]) // len(files)
    count = max(3, (1 << 31) // size // batch_size) * batch_size
    ours = rate(batchmill.loader(path, part, batch_size, samples=count), count)
    stock = rate(DataLoader(dataset, batch_size, sampler=RandomSampler(dataset, True, count)), count)
    memory = peak()
    buffers = [torch.empty(size * batch_size // 4) for _ in range(2)]
    limit = count / cpu_seconds(lambda: [buffers[step % 2].fill_(1) for step in range(count // batch_size)], 2)
    some = [files[row % len(files)] for row in range(max(64, batch_size))]
    peer = rate(DataLoader(some, batch_size, collate_fn=lambda own: join([*map(read_pickle, own)])), len(some))
    return [f"{ours:,.0f}", f"{stock:,.0f}", f"{peer:,.0f}", f"{ours / peer:.0f}x", f"{limit / ours:.1f}x", memory]


def main(scratch: Path, copied: dict[str, int]) -> None:
    from measure import cpu_seconds, header, row

    gc.freeze()  # a job has none of torch's objects for the collector to search
    header("Solving", "Candidates", "Samples", "Seconds a sample", "Time outside the solver")
    build_milp(Milp.check({"problem": DEMO, "parts": {"a": {"size": 1}}}), scratch / "shards", scratch / "warm.h5")
    row(["set cover, 150 x 300", *generate(scratch / "demo.h5", 100, {"problem": DEMO, "root_cuts": False})])
    for family in FAMILIES:
        row([family, *generate(scratch / "unfixed.h5", 2, {"problem": {"family": family}})])
        settings = {"problem": {"family": family}, "candidates": "fractional", "node_limit": 60}
        settings["root_cuts"] = family != "indset"  # with them, these few samples would take minutes
        row([family, *generate(scratch / f"{family}.h5", SOLVED[family], settings)])

    header("Importing", "Samples/s", "Speed over gunzip and unpickle alone", "kB a sample", "Times smaller than gzip")
    files = {family: write_pickles(samples_of(scratch / f"{family}.h5"), scratch / family) for family in FAMILIES}
    if real := os.environ.get("BATCHMILL_TEST_DATA"):
        files[REAL] = sorted(Path(real, "branching", "hybrid").iterdir())
    for family, own in files.items():
        arguments = Branching(path=family), [own[0].parent], scratch / f"{family}.h5", 1
        ours = cpu_seconds(lambda arguments=arguments: build_branching(*arguments), 3)
        peer = cpu_seconds(lambda own=own: [len(read_pickle(file)) for file in own], 3)
        size, zipped = arguments[2].stat().st_size, sum(file.stat().st_size for file in own)
        row(
            [
                family,
                f"{len(own) / ours:,.0f}",
                f"{peer / ours:.1f}x",
                f"{size / len(own) / 1e3:.1f}",
                f"{zipped / size:.1f}x",
            ]
        )

    header("Packing synthetic copies", "Samples", "Edges", "MB", "Samples/s", "Peak MB")
    for family in files:
        row([family, *fresh(pack_copies, scratch / f"{family}.h5", scratch / f"{family}-large.h5", copied[family])])

    header(
        *("Loading", "Batch", "Samples/s", "Stock DataLoader", "Gzipped pickles", "Speed over the pickles"),
        *("Time over filling two buffers", "Peak MB, with the mapped file"),
    )
    cases = [("setcover", "", 32), *(("setcover", "-large", size) for size in (1, 16, 256))]
    for family, store, size in cases + [(family, "-large", 32) for family in files]:
        cells = fresh(load, scratch / f"{family}{store}.h5", files[family], size)
        row([f"{family}, {'large' if store else 'small'} store", f"{size}", *cells])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=COPIED["setcover"], help="in the large set-cover store")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), COPIED | {"setcover": parser.parse_args().samples})
