"""The `batchmill` command."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import NoReturn

from batchmill.errors import BatchmillError


def main() -> None:
    if sys.argv[1:2] == ["run"]:  # before argparse, which would take some of Snakemake's arguments for its own
        _run(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="batchmill", description="Raw data in, PyTorch batches out.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run the workflow in this folder; all arguments go to Snakemake")
    info = commands.add_parser("info", help="show what an artifact holds")
    info.add_argument("file", type=Path)
    info.add_argument("--json", action="store_true", help="print the whole manifest")
    arguments = parser.parse_args()
    try:
        print(_info(arguments.file, arguments.json))
    except (BatchmillError, OSError) as error:
        sys.exit(f"batchmill: {error}")


def _info(file: Path, whole: bool) -> str:
    from batchmill.store.reader import Artifact
    from batchmill.summary import summary

    artifact = Artifact(file)
    return json.dumps(artifact.manifest, indent=2) if whole else summary(artifact)


def _run(arguments: list[str]) -> NoReturn:
    package = Path(__file__).parent
    workflow = package / "packaged" if (package / "packaged").is_dir() else package.parents[1]  # wheel, or checkout
    os.execv(
        sys.executable,
        [sys.executable, "-P", "-m", "snakemake", "-s", str(workflow / "Snakefile"), *arguments],
    )
