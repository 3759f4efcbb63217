"""Fetch one raw file into the downloads folder, and link to it."""

import os
from pathlib import Path

from batchmill.config.sources import Download
from batchmill.download import fetch
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    file = fetch(Download.check(job.spec["download"]), Path(job.spec["folder"]), job.name)
    job.output.symlink_to(os.path.relpath(file.resolve(), job.output.parent.resolve()))


if __name__ == "__main__":
    run(main)
