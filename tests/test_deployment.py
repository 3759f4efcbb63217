"""Ways to run the workflow. The marked tests are slow or need root, so they run only with `pytest -m MARK`."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

import batchmill
from batchmill.workflow.resources import scaled

SWEEP = "{kind: hdc, from: demo-levels, sweep: {dim: [1000], encoder: [rff-hdc]}}"


def run(*command, seconds=900, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=seconds, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def assert_same_bytes(results, demo):
    files = list(demo.glob("*.h5"))
    assert len(files) > 3
    for file in files:
        assert (results / file.name).read_bytes() == file.read_bytes(), file.name


def test_snakemakes_linter_is_content(snakemake, tmp_path):
    assert "Congratulations" in snakemake(tmp_path, {}, "--lint", "text")


def test_every_rule_states_its_threads_memory_and_run_time(root):
    for file in root.glob("rules/*.smk"):
        for rule in re.split(r"(?m)^ *(?:rule|checkpoint)\b", file.read_text())[1:]:
            assert all(key in rule for key in ("threads:", "mem_mb=", "runtime=")), (file.name, rule.split()[0])


def test_resources_grow_with_the_input_and_double_on_retry(tmp_path):
    (tmp_path / "folder").mkdir()
    for file in (tmp_path / "file", tmp_path / "folder/file"):
        file.write_bytes(bytes(1_000_000))
    memory = scaled(lambda wildcards, gb: 100 + 5000 * gb)
    assert [memory(None, [tmp_path / "file", tmp_path / "folder"], attempt) for attempt in (1, 2, 3)] == [110, 220, 440]


def test_a_cluster_job_finds_a_name_with_commas(snakemake, tmp_path):
    job = 'hdc:name="s@dim=1000,encoder=rff-hdc"'
    snakemake(tmp_path, f"datasets: {{s: {SWEEP}}}", "--target-jobs", job)
    assert (tmp_path / "results/s@dim=1000,encoder=rff-hdc.h5").exists()


def test_another_workflow_imports_this_one(root, demo, tmp_path):
    (tmp_path / "Snakefile").write_text(f"""
module batchmill:
    snakefile: "{root}/Snakefile"
    config: {{"results": "data", "datasets": {{"mine": {{"kind": "quantize", "from": "demo-split"}}}}}}

use rule * from batchmill as batchmill_*

rule copy:
    default_target: True
    input: "data/mine.h5"
    output: "copy.h5"
    shell: "cp {{input}} {{output}}"
""")
    run(sys.executable, "-m", "snakemake", "--cores", 2, cwd=tmp_path)
    assert batchmill.manifest(tmp_path / "copy.h5") == batchmill.manifest(demo / "demo-levels.h5")


def test_the_conda_environment_has_the_pinned_versions(root):
    pins = (root / "envs/requirements.txt").read_text().partition("\n\n")[0].splitlines()[1:]
    environment = yaml.safe_load((root / "envs/environment.yaml").read_text())
    assert environment["dependencies"][-1]["pip"] == [pin for pin in pins if not pin.startswith(("snakemake", "matpl"))]


@pytest.mark.conda
def test_conda_gives_the_same_bytes(root, demo, tmp_path):
    command = [sys.executable, "-m", "snakemake", "-s", root / "Snakefile", "--cores", 2, "--sdm", "conda"]
    assert "Activating conda environment" in run(*command, cwd=tmp_path, seconds=1800)
    assert_same_bytes(tmp_path / "results", demo)


@pytest.mark.slurm
def test_slurm_gives_the_same_bytes(root, demo, tmp_path, tmp_path_factory):
    cluster = tmp_path_factory.mktemp("slurm")
    build = yaml.safe_load((root / "config.yaml").read_text())["build"]
    (tmp_path / "my.yaml").write_text(f"build: {[*build, 's']}\ndatasets: {{s: {SWEEP}}}")
    run(
        *("bash", root / "tests/programs/with_slurm.sh", cluster, sys.executable, "-m", "snakemake"),
        *("-s", root / "Snakefile", "--workflow-profile", "slurm", "--configfile", "my.yaml", "--retries", 0),
        *("--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1),
        cwd=tmp_path,
    )
    assert_same_bytes(tmp_path / "results", demo)
    jobs = (cluster / "jobs.txt").read_text().splitlines()
    assert len(jobs) >= len(list(tmp_path.glob("results/*.h5"))) > len(list(demo.glob("*.h5")))
    assert all(re.search(r"JobState=COMPLETED .*TimeLimit=\d", job) for job in jobs)


@pytest.mark.install
def test_a_wheel_and_a_git_url_build_the_demo_in_a_clean_environment(root, demo, tmp_path):
    source, work, programs = tmp_path / "source", tmp_path / "work", tmp_path / "venv/bin"
    shutil.copytree(root, source, ignore=shutil.ignore_patterns(".*", "results", "resources", "__pycache__"))
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Copy", cwd=source)
    run(sys.executable, "-m", "venv", programs.parent)
    try:
        run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        run(programs / "pip", "install", "--constraint", root / "envs/requirements.txt", *tmp_path.glob("*.whl"))
        work.mkdir()
        build, clean = [programs / "batchmill", "run", "--cores", 2], {"cwd": work, "env": {"PATH": os.defpath}}
        run(*build, **clean)
        assert_same_bytes(work / "results", demo)
        run(*build, "--report", "report.html", **clean)
        assert "demo-hdc" in (work / "report.html").read_text()

        run(programs / "pip", "install", "--force-reinstall", "--no-deps", f"git+{source.as_uri()}")
        assert "Nothing to be done" in run(*build, **clean)
        run(*build, "--forceall", **clean)
        assert_same_bytes(work / "results", demo)
    finally:
        shutil.rmtree(programs.parent)  # several GB, which pytest would keep
