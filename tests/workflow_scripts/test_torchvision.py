import gzip

from samples import assert_holds, idx_files


def test_reads_the_files_of_a_mirror_through_the_workflow(snakemake, server, tmp_path):
    files, parts = idx_files()
    download = [server.offer(f"{name}.gz", gzip.compress(data)) for name, data in files.items()]
    datasets = {"mine": {"kind": "torchvision", "name": "KMNIST", "download": download}}
    snakemake(tmp_path, {"build": ["mine"], "datasets": datasets})
    assert_holds(tmp_path / "results/mine.h5", parts)
