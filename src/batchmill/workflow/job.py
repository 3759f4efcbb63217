"""The command line of a script in workflow_scripts/, its log, and how it fails."""

import argparse
import gc
import json
import logging
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from batchmill.errors import BatchmillError

log = logging.getLogger("batchmill")


@dataclass(frozen=True)
class Job:
    name: str  # of the data set
    spec: dict[str, Any]
    input: list[Path]
    output: Path
    threads: int


def run(main: Callable[[Job], None]) -> None:
    """Call `main` with the job on the command line. Messages go to both the console and the log."""
    parser = argparse.ArgumentParser(description=sys.modules[main.__module__].__doc__)
    parser.add_argument("--name", required=True, help="the data set's name")
    parser.add_argument("--spec", required=True, type=json.loads, help="its config entry, as JSON")
    parser.add_argument("--input", nargs="*", type=Path, default=[])
    parser.add_argument("--output", required=True, type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", required=True, type=Path)
    arguments = vars(parser.parse_args())
    logging.basicConfig(
        format="%(message)s",
        handlers=[logging.StreamHandler(), logging.FileHandler(arguments.pop("log"), "w")],
    )
    log.setLevel(logging.INFO)
    job = Job(**arguments)
    try:
        main(job)
    except (BatchmillError, OSError) as error:
        log.error("Error in datasets.%s: %s", job.name, error)
        sys.exit(1)
    except Exception:
        log.exception("datasets.%s failed on a fault in batchmill", job.name)
        sys.exit(1)
    log.info("Wrote %s", job.output)
    gc.freeze()  # the collection at exit would go through all of numba's objects
