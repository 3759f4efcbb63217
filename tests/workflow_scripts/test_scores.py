import json


def test_it_writes_a_row_for_each_metric_and_logs_the_means(script, tmp_path):
    trial = {"dataset": "d", "train": "a", "test": "b", "epochs": 1, "bytes": 9, "swept": {}}
    for seed, value in enumerate([0.5, 0.7]):
        (tmp_path / f"{seed}.json").write_text(json.dumps({**trial, "seed": seed, "metrics": {"mse": value}}))
    output = script("scores", {}, tmp_path / "0.json", tmp_path / "1.json")
    assert output.read_text().splitlines()[1:] == ["d,0,mse,0.5,a,b,1,9", "d,1,mse,0.7,a,b,1,9"]
    assert "0.6000     0.1414" in (tmp_path / "job.log").read_text()
