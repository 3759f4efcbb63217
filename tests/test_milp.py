"""Generating samples."""

import gzip
import hashlib
import re
import shutil
from collections import Counter
from itertools import combinations

import numpy as np
import pyscipopt
import pytest
from graph_samples import TINY, market_split
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import RandomState

import batchmill
from batchmill import BatchmillError
from batchmill.config.milp import FAMILIES, GENERATOR_VERSION, Auction, Milp, Solving
from batchmill.milp import episodes, solving
from batchmill.milp.auctions import bids
from batchmill.milp.build import build_milp
from batchmill.milp.families import generate
from batchmill.milp.files import files_by_part
from batchmill.milp.state import Observer

EASY = "maximize\n x + y\nsubject to\n c: x + y <= {}\ngeneral\n x y\nend\n"


def program(seed, **problem):
    """An instance as SCIP reads it: the model, and each constraint's coefficients by variable."""
    text = generate(FAMILIES[problem["family"]].check(problem), RandomState(seed))
    model = solving.load(text.encode(), ".lp", "made", Solving(), 0)
    return model, [model.getValsLinear(constraint) for constraint in model.getConss()]


def sized(**sizes):
    return {"parts": {part: {"size": size} for part, size in sizes.items()}}


@pytest.fixture
def build(tmp_path):
    def run(entry, name="a", shards="shards"):
        build_milp(Milp.check(entry), tmp_path / shards, tmp_path / f"{name}.h5")
        return tmp_path / f"{name}.h5"

    return run


@pytest.fixture
def solves(monkeypatch):
    """The names of the instances that the solver is given."""
    names = []
    monkeypatch.setattr(episodes, "load", lambda *arguments: names.append(arguments[2]) or solving.load(*arguments))
    return names


def write_instances(folder, branching=0, easy=0, infeasible=0):
    texts = [market_split(RandomState(seed)) for seed in range(branching)] + [EASY.format(n) for n in range(easy)]
    texts += [market_split(RandomState(3 + seed), slack=False) for seed in range(infeasible)]
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number}.lp").write_text(text)
    return {"instances": str(folder), "root_cuts": False, "node_limit": 5000 if infeasible else 8}


@given(st.integers(0, 99), st.integers(2, 30), st.integers(1, 30), st.floats(0, 1))
@settings(max_examples=40)
def test_set_cover(seed, rows, columns, fill):
    least = max(rows, 2 * columns)
    entries = least + int(fill * (rows * columns - least))
    model, matrix = program(seed, family="setcover", rows=rows, columns=columns, density=entries / (rows * columns))
    uses = Counter(name for row in matrix for name in row)
    assert (len(matrix), len(uses), uses.total()) == (rows, columns, entries)
    assert min(uses.values()) >= 2
    assert all(1 <= variable.getObj() <= 100 and variable.vtype() == "BINARY" for variable in model.getVars())


@given(st.integers(0, 99), st.integers(2, 20), st.integers(1, 60), st.sampled_from([0, 0.7, 0.99]))
@settings(max_examples=30)
def test_auctions(seed, items, count, probability):
    problem = {"family": "cauctions", "items": items, "bids": count, "add_item_probability": probability}
    offers = bids(Auction(**problem), RandomState(seed))
    model, matrix = program(seed, **problem)
    assert all(price >= 0 and len(set(bundle)) == len(bundle) for bundle, price in offers)
    assert (len(offers), model.getNVars(), model.getObjectiveSense()) == (count, count, "maximize")
    clashes = {frozenset(pair) for row in matrix for pair in combinations(row, 2)}
    sharing = {(a, b) for a, b in combinations(range(count), 2) if set(offers[a][0]) & set(offers[b][0])}
    assert clashes == {frozenset((f"x{a}", f"x{b}")) for a, b in sharing}


def test_facilities():
    model, matrix = program(0, family="facilities", customers=12, facilities=5, ratio=3)
    assert (model.getNBinVars(), model.getNVars(), len(matrix)) == (5, 65, 12 + 5 + 1 + 60)
    capacity, demand = -sum(matrix[17].values()), -model.getRhs(model.getConss()[17])
    assert 3 * demand - 5 < capacity <= 3 * demand
    model.optimize()
    served = [sum(model.getVal(v) for v in model.getVars() if v.name in row) for row in matrix[:12]]
    np.testing.assert_allclose(served, 1)


@given(st.integers(0, 99), st.integers(1, 5), st.integers(1, 40))
@settings(max_examples=30)
def test_independent_sets_cover_each_edge_once(seed, affinity, more):
    _, matrix = program(seed, family="indset", nodes=affinity + more, affinity=affinity)
    edges = [frozenset(pair) for row in matrix for pair in combinations(row, 2)]
    assert len(edges) == len(set(edges)) == affinity * more


def test_other_instances_need_a_new_generator_version():
    texts = [generate(model(family=family), RandomState(0)) for family, model in FAMILIES.items()]
    assert (GENERATOR_VERSION, hashlib.sha256("".join(texts).encode()).hexdigest()[:16]) == (2, "a7de046a275ee999")


def test_the_kept_matrix_equals_one_that_is_read_anew(monkeypatch):
    graph, matrices = Observer.graph, set()

    def compared(self):
        kept = graph(self)
        for ours, anew in zip(kept, graph(Observer(self._model)), strict=True):
            np.testing.assert_array_equal(ours, anew)
        matrices.add(kept[2].tobytes())
        return kept

    monkeypatch.setattr(Observer, "graph", compared)
    recorder = solving.Recorder("a", Solving(), RandomState(0), 60)
    recorder.solve(solving.load(market_split(RandomState(1)).encode(), ".lp", "a", Solving(), 1))
    assert 1 < len(matrices) < len(recorder.samples)


def test_parts_have_their_sizes_and_their_own_instances(build):
    path = build({**TINY, **sized(test=5, train=23), "shard_size": 10})
    train, test = (batchmill.dataset(path, part, weighted=True) for part in ("train", "test"))
    assert (len(train), len(test), test.ids[0]) == (23, 5, 23)
    assert not set(train.artifact.array("train/instances")) & set(train.artifact.array("test/instances"))
    assert all(item.scores[item.choice] == item.scores.max() for item in map(train.__getitem__, range(23)))
    assert train[:].weights.max() == 1 > train[:].weights.min()
    assert batchmill.manifest(path)["versions"]["pyscipopt"] == pyscipopt.__version__


def test_the_bytes_do_not_depend_on_what_was_solved_before(build, solves):
    small = build({**TINY, **sized(train=19)}, "small").read_bytes()
    before = set(solves)
    solves.clear()
    large = build({**TINY, **sized(train=40)}, "large").read_bytes()
    assert len(before) > 1 >= len(before & set(solves))  # only the one that was cut short is solved again
    solves.clear()
    assert build({**TINY, **sized(train=19)}).read_bytes() == small
    assert not solves
    assert build({**TINY, **sized(train=40)}, shards="other").read_bytes() == large


def test_a_new_generator_solves_anew_and_erases_nothing(build, solves, monkeypatch, tmp_path):
    build({**TINY, **sized(train=2)})
    kept, count = set(tmp_path.glob("shards/*/*.h5")), len(solves)
    monkeypatch.setattr(episodes, "GENERATOR_VERSION", -1)
    build({**TINY, **sized(train=2)})
    assert len(solves) == 2 * count
    assert kept < set(tmp_path.glob("shards/*/*.h5"))


def test_an_interrupted_or_damaged_episode_is_never_used(build, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(solving, "strong_branching", interrupt)
        build({**TINY, **sized(train=1)})
    build({**TINY, **sized(train=1)})
    (file,) = (f for f in tmp_path.glob("shards/*/*.h5") if batchmill.manifest(f)["outcome"] == "sampled")
    words = batchmill.dataset(file, "all").artifact.array("all/words").tobytes()
    file.write_bytes(file.read_bytes().replace(words, words[:-8] + bytes(byte ^ 1 for byte in words[-8:])))
    with pytest.raises(BatchmillError, match=f"{file.name} is damaged"):
        build({**TINY, **sized(train=1)})


def test_the_expert_can_be_asked_seldom_and_about_fractional_values(build):
    always = batchmill.dataset(build({**TINY, **sized(train=8)}))
    seldom = batchmill.dataset(
        build({**TINY, **sized(train=8), "expert_probability": 0.3, "candidates": "fractional"}, "b")
    )
    for dataset, fractional in (always, False), (seldom, True):
        assert (dataset[:].variables[dataset[:].candidates, 9] > 1e-6).all() == fractional
    roots = [np.count_nonzero(dataset.artifact.array("train/depths") == 0) for dataset in (always, seldom)]
    assert roots[0] == always.artifact.facts("train")["instances"]
    assert roots[1] < seldom.artifact.facts("train")["instances"]


def test_useless_files_are_counted_and_passed_over(build, tmp_path):
    entry = write_instances(tmp_path / "lp", branching=1, easy=1, infeasible=1)
    found = batchmill.manifest(build({**entry, **sized(train=250)}))
    facts = found["parts"]["train"]
    assert (facts["rows"], facts["instances"], facts["infeasible"]) == (250, 1, 1)
    assert facts["closed_at_root"]
    assert [file["name"] for file in found["files"]] == ["0.lp", "1.lp", "2.lp"]


def test_parts_that_share_a_folder_each_get_a_useful_file(build, solves, tmp_path):
    entry = {**write_instances(tmp_path / "lp", branching=2, easy=6), **sized(train=9, test=3)}
    first = build(entry)
    assert [facts["instances"] for facts in batchmill.manifest(first)["parts"].values()] == [1, 1]
    shutil.copytree(tmp_path / "lp", tmp_path / "moved")
    (tmp_path / "moved" / "copy.lp.gz").write_bytes(gzip.compress((tmp_path / "lp" / "0.lp").read_bytes()))
    solves.clear()
    assert build({**entry, "instances": str(tmp_path / "moved")}, "b").read_bytes() == first.read_bytes()
    assert not solves


def test_a_folder_is_dealt_five_to_one_whatever_the_sizes(tmp_path):
    entry = write_instances(tmp_path, easy=70)
    dealt = files_by_part(Milp.check({**entry, **sized(train=1, val=1, test=1)}), lambda file: True)
    assert [len(set(files)) for files in dealt.values()] == [50, 10, 10]
    assert len({file for files in dealt.values() for file in files}) == 70
    assert dealt == files_by_part(Milp.check({**entry, **sized(train=9, val=1, test=99)}), lambda file: True)


@pytest.mark.parametrize(
    ("files", "entry", "message"),
    [
        ({"easy": 2}, sized(train=1), "parts.train: .* The last 20 solves gave none: 20 closed at the root"),
        ({"infeasible": 1}, sized(train=1), "The last 1 solves gave none: 1 infeasible"),
        ({"branching": 1}, {**sized(a=1), "expert_probability": 1e-9, "patience": 3}, "3 solved without asking"),
        ({"branching": 1, "easy": 2}, sized(a=1, b=1), "a, b need an instance each, and of the 3 tried .*, 1 gave"),
        ({}, sized(train=1), "holds no .lp or .mps files"),
    ],
)
def test_instances_that_cannot_give_enough_stop_the_run(build, tmp_path, files, entry, message):
    with pytest.raises(BatchmillError, match=message):
        build({**write_instances(tmp_path / "lp", **files), **entry})


def test_unbounded_instances_and_numerical_trouble_are_told_apart(build, tmp_path, monkeypatch):
    class Troubled(pyscipopt.Model):
        def optimize(self):
            raise Exception("SCIP: error in LP solver!")

    entry = {**write_instances(tmp_path / "lp"), **sized(train=1), "patience": 2}
    (tmp_path / "lp" / "a.lp").write_text(EASY.format(1).replace("x + y <=", "x - y <="))
    with pytest.raises(BatchmillError, match="2 unbounded"):
        build(entry)
    monkeypatch.setattr(pyscipopt, "Model", Troubled)
    with pytest.raises(BatchmillError, match="2 failed in the LP solver"):
        build(entry, shards="other")


def test_a_family_that_is_too_easy_stops_the_run(build):
    with pytest.raises(BatchmillError, match=r"5 closed at the root.*higher `patience`"):
        build({"problem": {"family": "indset", "nodes": 6, "affinity": 1}, "patience": 5, **sized(train=1)})


@pytest.mark.parametrize(("name", "data"), [("a.lp", b"hello"), ("a.mps", b"ROWS\n?\n"), ("a.lp.gz", b"\x1f\x8b\x08")])
def test_a_bad_file_is_named(build, tmp_path, name, data):
    entry = write_instances(tmp_path / "lp")
    (tmp_path / "lp" / name).write_bytes(data)
    with pytest.raises(BatchmillError, match=f"lp/{name} is (no valid|cut short)"):
        build({**entry, **sized(train=1)})


def test_a_copy_in_two_parts_and_nested_folders_are_refused(build, tmp_path):
    (tmp_path / "all").mkdir()
    parts = {p: {"size": 1, "instances": write_instances(tmp_path / "all" / p, 1)["instances"]} for p in ("a", "b")}
    with pytest.raises(BatchmillError, match=r"a/0\.lp and .*b/0\.lp are one instance in two parts"):
        build({"parts": parts})
    with pytest.raises(BatchmillError, match="has instances in its subfolder a"):
        build({"instances": str(tmp_path / "all"), **sized(train=1)})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (sized(a=1), "give `problem` or `instances`, here or in the part a"),
        ({**TINY, "instances": "x", **sized(a=1)}, "not both"),
        ({"problem": {"family": "setcovers"}, **sized(a=1)}, "did you mean 'setcover'"),
        ({"problem": {"family": "indset", "rows": 5}, **sized(a=1)}, "problem.rows: unknown key"),
        ({"problem": {"family": "setcover", "density": 1e-4}, **sized(a=1)}, "2000 are needed"),
        ({**TINY, **sized(a=0)}, "parts.a.size"),
    ],
)
def test_config_errors(entry, message):
    with pytest.raises(BatchmillError, match=message):
        Milp.check(entry)


def test_real_instances(real_data, build):
    path = build({"instances": str(real_data / "milp"), "node_limit": 20, **sized(train=12, test=6)})
    assert [len(batchmill.dataset(path, part)) for part in ("train", "test")] == [12, 6]


def test_the_workflow_fans_out_and_keeps_its_shards(snakemake, build, tmp_path):
    def run(size, *arguments):
        config = {
            "build": ["m"],
            "datasets": {"m": {"kind": "milp", **TINY, "shard_size": 6, **sized(train=size, test=2)}},
        }
        return sorted(re.findall(r"^Wrote .*/(.+)$", snakemake(tmp_path / "a b", config, *arguments), re.MULTILINE))

    def kept():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("a b/results/shards/*/*.h5")}

    assert run(6) == ["m.h5", "test-0-2.txt", "train-0-6.txt"]
    before = kept()
    assert run(14) == ["m.h5", "train-1-6.txt", "train-2-2.txt"]
    assert before.items() < (before := kept()).items()
    assert len(run(14, "--forceall")) == 5
    assert before == kept()
    alone = build({**TINY, "shard_size": 6, **sized(train=14, test=2)})
    assert alone.read_bytes() == (tmp_path / "a b" / "results" / "m.h5").read_bytes()
