"""The `batchmill` command. Each subcommand imports only what it uses."""

import argparse
import io
import json
import os
import sys
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from batchmill.errors import BatchmillError

if TYPE_CHECKING:
    from batchmill.workflow.project import Project

_PACKAGE = Path(__file__).parent
_WORKFLOW = _PACKAGE / "packaged" if (_PACKAGE / "packaged").is_dir() else _PACKAGE.parents[1]  # wheel, or checkout


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for class names that the locale cannot spell
    try:
        if sys.argv[1:2] == ["run"]:  # before argparse, which would take some of Snakemake's arguments for its own
            _run(sys.argv[2:])
        arguments = vars(_parser().parse_args())
        arguments.pop("command")(**arguments)
    except BrokenPipeError:
        os._exit(1)
    except (BatchmillError, OSError) as error:
        sys.exit(f"batchmill: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="batchmill", description="Raw data in, PyTorch batches out.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="run the workflow in this folder; all arguments go to Snakemake")

    def add(command: Callable[..., None]) -> argparse.ArgumentParser:
        subparser = commands.add_parser(command.__name__[1:], help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(command=command)
        return subparser

    listing, info, verify, lock, export = add(_list), add(_info), add(_verify), add(_lock), add(_export)
    for subparser in (listing, lock):
        subparser.add_argument("--configfile", nargs="+", type=Path, default=[], metavar="FILE", help="your config")
        subparser.add_argument("-d", "--directory", type=Path, default=Path(), help="the working directory")
    info.add_argument("file", type=Path)
    info.add_argument("--json", dest="whole", action="store_true", help="print the whole manifest")
    verify.add_argument("files", nargs="+", type=Path, metavar="file")
    export.add_argument("file", type=Path)
    export.add_argument("folder", type=Path)
    export.add_argument("--format", help="for images, features and levels: npz (the default) or json")
    export.add_argument("--overwrite", "--force", action="store_true", help="replace files that exist")
    return parser


def _run(arguments: list[str]) -> NoReturn:
    """The config files are read first, as Snakemake would name neither the file nor the line of a fault."""
    from batchmill.config.files import read_configs

    if "--configfile" in arguments:
        files = list(takewhile(lambda word: not word.startswith("-"), arguments[arguments.index("--configfile") + 1 :]))
        for file in files:
            if file.endswith((".h5", ".csv")):
                raise BatchmillError(f"{file} would be taken for a config file; write targets before --configfile")
        read_configs(filter(os.path.isfile, files))  # a pipe can be read only once
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", "-s", str(_WORKFLOW / "Snakefile"), *arguments])


def _list(configfile: list[Path], directory: Path) -> None:
    """show the catalogue, and what is built"""
    from batchmill.summary import aligned

    project = _project(configfile, directory)
    rows = [["data set", "kind", "from", "built"]]
    for name, spec in project.config.datasets.items():
        file = Path(project.artifact(name))
        size = f"{file.stat().st_size:,} bytes" if file.exists() else "-"
        rows.append([name, spec.kind, getattr(spec, "parent", ""), size])
    print(aligned(rows, left=3))


def _info(file: Path, whole: bool) -> None:
    """show what an artifact holds"""
    from batchmill.store.reader import Artifact
    from batchmill.summary import summary

    artifact = Artifact(file)
    print(json.dumps(artifact.manifest, indent=2) if whole else summary(artifact))


def _verify(files: list[Path]) -> None:
    """check every byte of some artifacts"""
    from batchmill.store.verifying import verify

    failed = False
    for file in files:
        try:
            print(f"{file}: ok, digest {verify(file)}", flush=True)
        except (BatchmillError, OSError) as error:
            print(f"batchmill: {error}", file=sys.stderr)
            failed = True
    sys.exit(failed)


def _lock(configfile: list[Path], directory: Path) -> None:
    """record the digests of what is built in batchmill.lock, which later builds must match"""
    from batchmill.lock import LOCK_FILE, write_lock
    from batchmill.store.reader import manifest

    results = Path(_project(configfile, directory).results)
    manifests = {file.stem: manifest(file) for file in results.glob("*.h5")}
    if not manifests:
        raise BatchmillError(f"{results.absolute()} holds no artifact; build first, or pass your --configfile")
    write_lock(LOCK_FILE, manifests)
    print(f"Locked {len(manifests)} data sets in {directory / LOCK_FILE}")


def _export(file: Path, folder: Path, format: str | None, overwrite: bool) -> None:
    """write an artifact as the files that other training code reads"""
    from batchmill.exports.formats import export

    print(*export(file, folder, format, overwrite), sep="\n")


def _project(configfiles: list[Path], directory: Path) -> "Project":
    """As with Snakemake, the config files are found from here, and all else from `directory`."""
    from batchmill.config.files import read_configs
    from batchmill.workflow.project import Project

    config = read_configs(configfiles)
    os.chdir(directory)
    return Project(_WORKFLOW, config)
