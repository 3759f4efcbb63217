"""A sweep, its scores and its report, through Snakemake."""

import base64
import csv
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from batchmill.evaluate.scores import write_scores

NAME = "</script><b>$x^$ 靴"
CONFIG = {
    "datasets": {
        "demo-fashion": {"classes": [NAME, *"123456789"]},
        "s": {"kind": "hdc", "from": "demo-levels", "dim": 2000, "sweep": {"encoder": ["rff-hdc", "linear-hdc"]}},
    },
    "evaluate": ["s", {"dataset": "demo-hdc", "test": "val", "seeds": [0, 1]}, {"dataset": "demo-split", "epochs": 20}],
}


@pytest.fixture(scope="module")
def work(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    snakemake(folder, CONFIG)
    return folder


def test_each_baseline_learns_and_has_its_row(work):
    with (work / "results/scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["dataset", "seed", "metric", "value", "encoder", "train", "test", "epochs", "bytes"]
    assert [[row[key] for key in ("dataset", "seed", "encoder", "test", "epochs")] for row in rows] == [
        ["s@encoder=rff-hdc", "0", "rff-hdc", "test", "4"],
        ["s@encoder=linear-hdc", "0", "linear-hdc", "test", "1"],
        ["demo-hdc", "0", "", "val", "4"],
        ["demo-hdc", "1", "", "val", "4"],
        ["demo-split", "0", "", "test", "20"],
    ]
    for row in rows:
        assert row["metric"] == "accuracy"
        assert 0.55 < float(row["value"]) < 0.95
        assert int(row["bytes"]) == (work / f"results/{row['dataset']}.h5").stat().st_size
    assert not (work / "results/demo-milp.h5").exists()


def test_a_score_is_the_same_when_trained_again_and_others_are_kept(snakemake, work):
    before = (work / "results/scores.csv").read_bytes()
    shutil.rmtree(work / "results/scores/s@encoder=rff-hdc")
    (work / "results/scores.csv").unlink()
    assert len(re.findall("^Wrote .*json", snakemake(work, CONFIG, cores=1), re.MULTILINE)) == 1
    assert (work / "results/scores.csv").read_bytes() == before


def test_the_scores_are_kept_if_the_config_is_forgotten(snakemake, work):
    assert "evaluate: it lists nothing" in snakemake(work, {}, "results/scores.csv", ok=False)
    assert (work / "results/scores.csv").read_text().count("\n") == 6


def caption_of(report):
    return json.loads(re.search(r"var workflow_desc = (.*);", report.read_text())[1])


def test_the_report_shows_scores_plots_and_cards_with_names_as_text(snakemake, work):
    snakemake(work, CONFIG, "--report", work / "report.html")
    page = caption_of(work / "report.html")
    assert len(re.findall("<h3>", page)) == len(list(work.glob("results/*.h5"))) == 6
    assert "Zalando Research; MIT licence" in page
    assert "s: accuracy on test" in page
    assert "<b>" not in page
    assert "&lt;/script&gt;&lt;b&gt;$x^$ 靴" in page
    images = [ElementTree.fromstring(base64.b64decode(data)) for data in re.findall(r'src="data:.*?,(.*?)"', page)]
    assert len(images) == page.count("<img") == 7
    assert not any("$" in text for text in images[3].itertext())
    assert NAME in list(images[1].itertext())


def test_the_report_of_the_demo_has_a_card_for_each_artifact(snakemake, demo, tmp_path):
    snakemake(demo.parent, {}, "--report", tmp_path / "report.html")
    page = caption_of(tmp_path / "report.html")
    assert sorted(re.findall("<h3>(.*)</h3>", page)) == sorted(file.stem for file in demo.glob("*.h5"))


def test_a_swept_value_is_never_a_formula_nor_takes_a_columns_name(tmp_path):
    trial = {"dataset": "d", "seed": 0, "train": "a", "test": "b", "epochs": 1, "bytes": 9, "metrics": {"mse": 0.5}}
    write_scores([{**trial, "swept": {"label": "=1+1", "low": "-1.5", "seed": "3"}}], tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text().splitlines() == [
        "dataset,seed,metric,value,label,low,sweep.seed,train,test,epochs,bytes",
        "d,0,mse,0.5,'=1+1,-1.5,3,a,b,1,9",
    ]
