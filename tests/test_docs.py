"""The manual's examples run, its configs load, its links lead somewhere, and it lists every key."""

import doctest
import importlib
import re
import shutil
import typing
from pathlib import Path

import numpy as np
import pytest
import yaml

import batchmill
from batchmill.config.catalogue import KINDS, Settings
from batchmill.config.evaluate import Evaluation
from batchmill.config.fields import Model
from batchmill.config.files import read_configs
from batchmill.config.milp import FAMILIES
from batchmill.workflow.project import Project

ROOT = Path(__file__).parents[1]
README, PAGES = ROOT / "README.md", sorted(ROOT.glob("docs/*.md"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def each_block(language):
    return [
        pytest.param(text, id=f"{page.stem}-{n}") for page in PAGES for n, text in enumerate(blocks(page, language))
    ]


@pytest.fixture
def beside_the_demo(demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / "results")
    monkeypatch.chdir(tmp_path)


def test_the_readme_trains_a_model(snakemake, tmp_path, monkeypatch):
    snakemake(tmp_path, *blocks(README, "yaml"))
    monkeypatch.chdir(tmp_path)
    exec(*blocks(README, "python"), names := {})
    x, y = batchmill.dataset("results/my-hdc.h5", "test")[:]
    assert (names["model"]((x * np.pi / 4).cos()).argmax(1) == y).float().mean() > 0.4


@pytest.mark.parametrize("code", each_block("python"))
def test_an_example_runs(beside_the_demo, code):
    exec(code, names := {})
    assert len(names) > 2


@pytest.mark.parametrize(
    "module",
    [
        ".".join(file.relative_to(ROOT / "src").with_suffix("").parts)
        for file in sorted(ROOT.glob("src/**/*.py"))
        if ">>> " in file.read_text()
    ],
)
def test_a_docstrings_example_runs(beside_the_demo, module):
    failed, tried = doctest.testmod(importlib.import_module(module), extraglobs={"batchmill": batchmill, "np": np})
    assert tried > failed == 0


@pytest.mark.parametrize("text", each_block("yaml"))
def test_a_config_loads(text):
    config = yaml.safe_load(text)
    loaded = Project(ROOT, config).config
    assert set(config.get("datasets", ())) <= {*loaded.datasets, *loaded.sweeps}


def test_the_papers_table_has_thirty_trials():
    assert len(Project(ROOT, read_configs([ROOT / "examples/hdc_paper.yaml"])).config.trials) == 30


def keys_of(annotation):
    """Those of a model, and of all models inside it."""
    if not (isinstance(annotation, type) and issubclass(annotation, Model)):
        return {key for inner in typing.get_args(annotation) for key in keys_of(inner)}
    fields = annotation.model_fields.items()
    return {key for name, field in fields for key in (field.alias or name, *keys_of(field.annotation))} - {"kind"}


def test_the_tables_of_keys_list_exactly_those_of_the_models():
    index, models = (ROOT / "docs/config.md").read_text(), {}
    for kinds, page in re.findall(r"^\| \[(`.*`)\]\((\S+\.md)\) \|", index, re.MULTILINE):
        models.setdefault(page, []).extend(KINDS[kind] for kind in re.findall(r"\w+", kinds))
    assert sum(map(len, models.values())) == len(KINDS)
    models["branching.md"] += FAMILIES.values()
    for page, own in (models | {"config.md": [Settings], "experiments.md": [Evaluation]}).items():
        tables = re.findall(r"^\| Key \|.*\n((?:\|.*\n)+)", (ROOT / "docs" / page).read_text(), re.MULTILINE)
        cells = "".join(line.split("|")[1] for table in tables for line in table.splitlines())
        listed = {name.split(".")[-1] for name in re.findall(r"`([^`]+)`", cells)}
        keys = set().union(*map(keys_of, own))
        elsewhere = {*keys_of(Evaluation)} if page == "config.md" else {"urls", "sha256"}
        assert keys - elsewhere <= listed <= keys, page


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    assert page == README or f"(docs/{page.name})" in README.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
