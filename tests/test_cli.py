import json
import re

import batchmill


def test_info_shows_the_digest_and_the_counts(cli, demo):
    path = demo / "demo-levels.h5"
    text = cli("info", path).stdout
    assert batchmill.manifest(path)["digest"] in text
    assert re.search(r"rows +1,800 +200 +500\n +0 T-shirt/top +180 +20 +50\n", text)
    assert json.loads(cli("info", path, "--json").stdout) == batchmill.manifest(path)


def test_info_refuses_other_files_in_one_line(cli, tmp_path):
    (tmp_path / "text.h5").write_text("hello")
    for name in ("text.h5", "missing.h5"):
        result = cli("info", tmp_path / name)
        assert result.returncode == 1
        assert re.fullmatch(f"batchmill: .*{name}.*\n", result.stderr)


def test_run_passes_its_arguments_to_snakemake(cli, tmp_path):
    assert cli("run", "--cores", "1", "results/demo-fashion.h5", cwd=tmp_path).returncode == 0
    assert [path.name for path in tmp_path.glob("results/*.h5")] == ["demo-fashion.h5"]


def test_verify_names_each_damaged_file(cli, demo, tmp_path):
    data = bytearray((demo / "demo-split.h5").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "flipped.h5").write_bytes(data)
    assert cli("verify", *demo.glob("*.h5")).returncode == 0
    result = cli("verify", tmp_path / "flipped.h5", demo / "demo-split.h5")
    assert result.returncode == 1
    assert "flipped.h5 is damaged in train/x" in result.stderr
    assert "demo-split.h5: ok" in result.stdout


def test_list_shows_the_catalogue_and_what_is_built(cli, demo):
    text = cli("list", "-d", demo.parent).stdout
    assert re.search(r"^demo-hdc +hdc +demo-levels +[\d,]+ bytes$", text, re.MULTILINE)
    assert re.search(r"^mnist +idx +-$", text, re.MULTILINE)


def test_export_writes_and_then_refuses_to_overwrite(cli, demo, tmp_path):
    assert cli("export", demo / "demo-split.h5", tmp_path).stdout.count(".npz") == 3
    assert "--overwrite" in cli("export", demo / "demo-split.h5", tmp_path).stderr


def test_run_names_the_line_of_a_yaml_fault_and_a_misplaced_target(cli, tmp_path):
    (tmp_path / "my.yaml").write_text("build: [mnist]\ndatasets:\n\tmnist: {}")
    assert '"my.yaml", line 3' in cli("run", "--configfile", "my.yaml", "-c1", cwd=tmp_path).stderr
    assert "targets before" in cli("run", "--configfile", "my.yaml", "results/mnist.h5", cwd=tmp_path).stderr


def test_info_shows_any_class_name_in_an_ascii_locale(cli, root):
    assert "2 \\xe9 " in cli("info", root / "tests/released/v1/images.h5", env={"PYTHONIOENCODING": "ascii"}).stdout
