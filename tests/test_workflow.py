"""The whole workflow, through Snakemake."""

import os
import re
import shutil

import numpy as np
import pytest
from every_kind import CONFIG
from samples import assert_holds, idx_files, stored, write_files, zip_bytes

import batchmill
from batchmill.workflow.fingerprints import code_fingerprint


def built(output):
    return sorted(re.findall(r"^Wrote .*?([^/\n]+)\.h5$", output, re.MULTILINE))


def test_the_demo_has_the_digest_it_was_released_with(demo):
    assert (
        batchmill.manifest(demo / "demo-hdc.h5")["digest"]
        == "3d073f84a1312c250a23c586cb3c2c00c474f5536f41eba62517d813066a7b22"
    )


def test_a_rebuild_elsewhere_gives_the_same_bytes(snakemake, demo, tmp_path):
    env = {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "LC_ALL": "C", "OPENBLAS_CORETYPE": "Nehalem"}
    snakemake(tmp_path / "a folder", {"results": "out put's $HOME/"}, cores=1, env=env)
    again = sorted((tmp_path / "a folder" / "out put's $HOME").glob("*.h5"))
    assert len(again) == 7
    for file in again:
        assert file.read_bytes() == (demo / file.name).read_bytes()


def test_exactly_the_changed_data_sets_are_rebuilt(snakemake, tmp_path):
    write_files(tmp_path / "my raw", idx_files()[0])
    datasets = {
        "src": {"kind": "idx", "path": "my raw"},
        "cut": {
            "kind": "split",
            "from": "src",
            "groups": {"{x}": [0], "y'; z": [1]},
            "parts": {"a": {"size": 4}, "b": {}},
        },
    }
    config = {"build": ["cut"], "datasets": datasets}
    assert built(snakemake(tmp_path, config)) == ["cut", "src"]

    datasets["cut"] |= {"seed": 0, "parts": {"b": {}, "a": {"size": 4}}}
    datasets["unrelated"] = {"kind": "cifar", "path": "not-here"}
    assert built(snakemake(tmp_path, config)) == []

    datasets["cut"]["groups"] = {"y'; z": [1], "{x}": [0]}
    assert built(snakemake(tmp_path, config)) == ["cut"]
    assert batchmill.manifest(tmp_path / "results/cut.h5")["classes"] == ["y'; z", "{x}"]

    files, parts = idx_files(seed=1)
    for file in write_files(tmp_path / "my raw", files).iterdir():
        os.utime(file, (1e9, 1e9))  # other contents under an older date
    assert built(snakemake(tmp_path, config)) == ["cut", "src"]
    assert_holds(tmp_path / "results/src.h5", parts)


def test_without_snakemakes_records_an_outdated_artifact_is_still_rebuilt(snakemake, every_kind, tmp_path):
    work = shutil.copytree(every_kind.parent, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))
    assert built(snakemake(work, CONFIG)) == []
    changed = {**CONFIG["datasets"], "quantize": {**CONFIG["datasets"]["quantize"], "bits": 3}}
    assert built(snakemake(work, {**CONFIG, "datasets": changed})) == ["hdc", "quantize"]


def test_a_new_item_memory_is_picked_up(snakemake, tmp_path):
    write_files(tmp_path / "raw", idx_files()[0])
    hdc = {"kind": "hdc", "from": "src", "encoder": "rff-gvsa", "item_memory": "m.npy"}
    for value in (1, 2):
        np.save(tmp_path / "m.npy", np.full((256, 30), value))
        snakemake(tmp_path, {"datasets": {"src": {"kind": "idx", "path": "raw"}, "h": hdc}}, "results/h.h5")
        assert (stored(tmp_path / "results/h.h5", "_item_memory") == value).all()


def test_a_code_fingerprint_follows_what_the_script_imports(root, tmp_path, monkeypatch):
    def fingerprints():
        return {kind: code_fingerprint(root / "workflow_scripts" / f"{kind}.py") for kind in ("idx", "split", "hdc")}

    before = fingerprints()
    package = shutil.copytree(root / "src/batchmill", tmp_path / "batchmill")
    monkeypatch.setattr("batchmill.workflow.fingerprints._PACKAGE", package)
    assert fingerprints() == before
    (package / "kernels/simd.py").write_text("# edited")
    assert [kind for kind, value in fingerprints().items() if value != before[kind]] == ["hdc"]


def test_a_download_is_shared_and_outlives_forced_reruns(snakemake, server, tmp_path):
    files, parts = idx_files()
    source = {"kind": "idx", "download": [server.offer("my+data.zip", zip_bytes(files), "403", "good")]}
    config = {"downloads": "../shared raw", "build": ["mine"], "datasets": {"mine": source}}
    snakemake(tmp_path / "a", config)
    snakemake(tmp_path / "a", config, "--forceall")
    snakemake(tmp_path / "b", config)
    assert server.requests == ["/403/my+data.zip", "/good/my+data.zip"]
    assert_holds(tmp_path / "b/results/mine.h5", parts)

    shutil.rmtree(tmp_path / "shared raw")
    assert built(snakemake(tmp_path / "a", config)) == []
    (tmp_path / "a/results/mine.h5").unlink()
    assert built(snakemake(tmp_path / "a", config)) == ["mine"]


def test_every_built_in_data_set_can_be_planned(snakemake, root, tmp_path):
    names = re.findall(r"^  ([\w-]+):", (root / "config.yaml").read_text(), re.MULTILINE)
    assert re.search(r"^download +13$", snakemake(tmp_path, {"build": names}, "--dry-run"), re.MULTILINE)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("datasets: {demo-hdc: {dimm: 5}}", "datasets.demo-hdc.dimm: unknown key"),
        ("datasets:\n  demo-hdc: {dim: 900}\n  demo-hdc: {seed: 1}", "the key 'demo-hdc' is repeated"),
        ("datasets: {demo-fashion: {path: nowhere}}", "datasets.demo-fashion.path: nowhere does not exist"),
        ("datasets: {leak: {kind: split, from: demo-levels, parts: {train: {}}}}", "would leak"),
    ],
)
def test_a_bad_config_stops_the_run_before_any_job(snakemake, tmp_path, config, message):
    assert message in snakemake(tmp_path, config, ok=False)
    assert not (tmp_path / "results").exists()


def test_a_jobs_refusal_shows_on_the_console(snakemake, tmp_path):
    (tmp_path / "empty").mkdir()
    output = snakemake(tmp_path, "datasets: {demo-fashion: {path: empty}}", ok=False)
    assert "Error in datasets.demo-fashion: empty lacks train-images-idx3-ubyte" in output
