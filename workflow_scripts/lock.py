"""Hold artifacts that are already built to the lock file."""

from batchmill.lock import check_lock
from batchmill.store.reader import manifest
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    lock, *artifacts = job.input
    check_lock(lock, {file.stem: manifest(file) for file in artifacts})
    job.output.touch()


if __name__ == "__main__":
    run(main)
