import subprocess
import sys


def accuracy_after_training(root, artifact, epochs):
    command = [sys.executable, root / "examples/train_cifar.py", artifact, "--epochs", epochs, "--batch-size", "32"]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])


def test_the_training_script_learns_the_demo(root, demo):
    assert accuracy_after_training(root, demo / "demo-split.h5", "2") > 0.5


def test_the_training_script_learns_real_cifar_images(root, real_data, snakemake, tmp_path):
    cut = {"path": str(real_data / "cifar-10-python-cut.tar.gz")}
    snakemake(tmp_path, {"build": ["cifar10-holdout"], "datasets": {"cifar10": cut}})
    assert accuracy_after_training(root, tmp_path / "results/cifar10-holdout.h5", "3") > 0.22
