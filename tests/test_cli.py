import json
import re
import subprocess
import sys
from pathlib import Path

import batchmill


def run(*arguments, **options):
    command = [Path(sys.executable).with_name("batchmill"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_info_shows_the_digest_and_the_counts(demo):
    path = demo / "demo-levels.h5"
    text = run("info", path).stdout
    assert batchmill.manifest(path)["digest"] in text
    assert re.search(r"rows +1,800 +200 +500\n +0 T-shirt/top +180 +20 +50\n", text)
    assert json.loads(run("info", path, "--json").stdout) == batchmill.manifest(path)


def test_info_refuses_other_files_in_one_line(tmp_path):
    (tmp_path / "text.h5").write_text("hello")
    for name in ("text.h5", "missing.h5"):
        result = run("info", tmp_path / name)
        assert result.returncode == 1
        assert re.fullmatch(f"batchmill: .*{name}.*\n", result.stderr)


def test_run_passes_its_arguments_to_snakemake(tmp_path):
    assert run("run", "--cores", "1", "results/demo-fashion.h5", cwd=tmp_path).returncode == 0
    assert [path.name for path in tmp_path.glob("results/*.h5")] == ["demo-fashion.h5"]
