import re

import pytest
import yaml

from batchmill import BatchmillError
from batchmill.config.catalogue import load_config


@pytest.fixture(scope="module")
def load(root):
    built_in = yaml.safe_load((root / "config.yaml").read_text())
    return lambda text: load_config(built_in, yaml.safe_load(text))


def test_an_entry_with_a_kind_replaces_the_built_in_one(load):
    spec = load("{build: [], datasets: {demo-split: {kind: split, from: mnist, parts: {test: {}}}}}").datasets[
        "demo-split"
    ]
    assert list(spec.parts) == ["test"]


def test_an_entry_without_a_kind_patches_it(load):
    datasets = load("""
      datasets:
        mnist: {path: here}
        demo-split: {parts: {val: {size: 50}}}
        cifar10-groups: {groups: {tame: [3], wild: [2]}}
        ucihar-levels: {range: null}
    """).datasets
    assert (datasets["mnist"].path, datasets["mnist"].download, len(datasets["mnist"].classes)) == ("here", [], 10)
    assert datasets["demo-split"].parameters()["parts"] == {
        "train": {"from": "train"},
        "val": {"from": "train", "size": 50},
        "test": {"from": "test"},
    }
    assert list(datasets["cifar10-groups"].groups) == ["tame", "wild"]
    assert datasets["ucihar-levels"].parameters() == {"bits": 8, "fit_on": "train"}


def test_defaults_and_numbers_as_yaml_reads_them(load):
    datasets = load("""
      datasets:
        a: {kind: hdc, from: mnist, encoder: rff-gvsa}
        b: {kind: hdc, from: mnist, encoder: rff-gvsa, gamma: 3e-1, dim: 1e4}
    """).datasets
    expected = {"encoder": "rff-gvsa", "dim": 10000, "gamma": 0.3, "order": 8, "seed": 0}
    assert datasets["a"].parameters() == datasets["b"].parameters() == expected


def test_a_split_may_follow_what_fits_nothing(load):
    config = load("datasets: {a: {kind: split, from: ucihar-rff-hdc, parts: {train: {size: 6}}}}")
    assert config.lineage("a") == ["a", "ucihar-rff-hdc", "ucihar-levels", "ucihar"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{from: mnist}", "a.kind: this key is required"),
        ("{kind: hcd}", "a.kind: unknown kind 'hcd'; did you mean 'hdc'? allowed: idx,"),
        ("{kind: idx}", "a: give either `path` or `download`"),
        ("{kind: idx, path: p, classes: [x, x]}", "a.classes: names x more than once"),
        ("{kind: idx, path: p, classes: [yes, no]}", "a.classes.0: must be a name or a whole number"),
        ("{kind: cifar, download: [{urls: [/tmp/x], sha256: 0}]}", "a.download.0.urls.0: '/tmp/x' is no http"),
        ("{kind: cifar, download: [{urls: [], sha256: abc}]}", "a.download.0.sha256: must be 64 hexadecimal"),
        ("{kind: hdc, from: mnist, encoder: rff-hdc, dimm: 5}", "a.dimm: unknown key; did you mean 'dim'?"),
        ("{kind: hdc, from: mnist}", "a.encoder: this key is required"),
        ("{kind: hdc, from: mnist, encoder: rff}", "a.encoder: should be 'rff-hdc', 'rff-gvsa' or 'linear-hdc'"),
        ("{kind: hdc, from: mnist, encoder: rff-gvsa, order: 257}", "a.order: should be less than or equal to 256"),
        ("{kind: hdc, from: mnist, encoder: rff-gvsa, dim: true}", "a.dim: must be a number"),
        ("{kind: hdc, from: mnist, encoder: rff-gvsa, gamma: .nan}", "a.gamma: should be"),
        ("{kind: hdc, from: mnist, encoder: rff-hdc, order: 8}", "a: rff-hdc is binary"),
        ("{kind: hdc, from: mnist, encoder: linear-hdc, gamma: 1}", "a: linear-hdc has no `gamma`"),
        ("{kind: hdc, from: mnst, encoder: rff-hdc}", "a.from: no data set 'mnst'; did you mean 'mnist'?"),
        ("{kind: hdc, from: a, encoder: rff-hdc}", "a.from: the links are circular: a -> a"),
        ("{kind: hdc, from: ucihar, encoder: rff-hdc}", "a.from: ucihar holds floats"),
        ("{kind: hdc, from: demo-hdc, encoder: rff-hdc}", "a.from: demo-hdc holds hypervectors"),
        ("{kind: quantize, from: demo-levels}", "a.from: demo-levels holds levels"),
        ("{kind: quantize, from: isolet, bits: 1}", "a.bits: should be greater than or equal to 2; found 1"),
        ("{kind: quantize, from: isolet, range: [1, 1]}", "a: `range` is [low, high]"),
        ("{kind: quantize, from: isolet, fit_on: val}", "a.fit_on: isolet has no part 'val'; allowed: train, test"),
        ("{kind: quantize, from: mnist, range: [0, 1]}", "a.range: the pixels of mnist run from 0 to 255"),
        ("{kind: split, from: demo-levels, parts: {train: {}}}", "a.from: demo-levels holds values that were fitted"),
        ("{kind: split, from: demo-hdc, parts: {train: {}}}", "a.from: demo-hdc holds values that were fitted"),
        ("{kind: split, from: mnist, parts: {p: {from: val}}}", "a.parts.p.from: mnist has no part 'val'"),
        ("{kind: split, from: mnist, parts: {p: {sise: 1}}}", "a.parts.p.sise: unknown key"),
        ("{kind: split, from: mnist, parts: {p: 100}}", "a.parts.p: must hold keys and values"),
        ("{kind: split, from: mnist, parts: {p/q: {}}}", "a.parts.p/q: the name 'p/q' must start"),
        ("{kind: split, from: mnist, parts: {p: {size: 1, fraction: 1}}}", "a.parts.p: give only one of"),
        ("{kind: split, from: mnist, parts: {p: {folds: 5}}}", "a.parts.p: `folds` and `fold` go together"),
        ("{kind: split, from: mnist, parts: {p: {folds: 5, fold: 5}}}", "a.parts.p: `fold` counts from 0 to 4"),
        ("{kind: split, from: mnist, parts: {p: {}, q: {}}}", "a.parts.q: it and p both draw from train and take all"),
        (
            "{kind: split, from: mnist, parts: {p: {folds: 5, fold: 0}, q: {folds: 4, fold: 1}}}",
            "a.parts.q: it and p both draw from train and would overlap",
        ),
        (
            "{kind: split, from: mnist, parts: {p: {folds: 5, fold: 0}, q: {folds: 5, fold: 0}}}",
            "a.parts.q: it and p both draw from train and are fold 0",
        ),
    ],
)
def test_a_bad_entry_is_refused_with_its_path(load, entry, message):
    with pytest.raises(BatchmillError, match=re.escape(f"datasets.{message}")):
        load(f"datasets: {{a: {entry}}}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("biuld: []", "biuld: unknown key; did you mean 'build'?"),
        ("build: [nope]", "build: no data set 'nope'"),
        ("datasets: {../up: {kind: idx, path: p}}", "datasets.../up: the name"),
        ("datasets: {mnist: /data/mnist}", "datasets.mnist: should be a valid dictionary"),
    ],
)
def test_a_bad_top_level_is_refused(load, text, message):
    with pytest.raises(BatchmillError, match=re.escape(message)):
        load(text)
