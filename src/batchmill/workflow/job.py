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
from batchmill.lock import LOCK_FILE, check_lock

log = logging.getLogger("batchmill")


@dataclass(frozen=True)
class Job:
    name: str  # of the data set; empty for a job that serves several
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
        handlers=[logging.StreamHandler(), logging.FileHandler(arguments.pop("log"), "w", "utf-8")],
    )
    logging.raiseExceptions = False  # on a full disk, the console still gets the message
    log.setLevel(logging.INFO)
    job = Job(**arguments)
    where = f" in datasets.{job.name}" if job.name else ""
    try:
        main(job)
        if job.output.name == f"{job.name}.h5" and LOCK_FILE.exists():
            from batchmill.store.reader import manifest

            check_lock(LOCK_FILE, {job.name: manifest(job.output)})
    except (BatchmillError, OSError) as error:
        log.error("Error%s: %s", where, error)
        sys.exit(1)
    except MemoryError as error:
        log.error("Error%s: out of memory. %s", where, error)
        sys.exit(1)
    except Exception:
        log.exception("A fault in batchmill stopped the job%s", where)
        sys.exit(1)
    log.info("Wrote %s", job.output)
    gc.freeze()  # the collection at exit would go through all of numba's objects
