"""Encode a data set's levels as hypervectors."""

from batchmill.config.hdc import Hdc
from batchmill.hdc.build import build_hdc
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    (parent,) = job.input
    build_hdc(Hdc.check(job.spec), parent, job.output, job.threads)


if __name__ == "__main__":
    run(main)
