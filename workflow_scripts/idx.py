"""Read the four IDX files of MNIST, or of a data set in its format."""

from batchmill.config.sources import Idx
from batchmill.sources.build import build_source
from batchmill.sources.idx import parse
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_source(Idx.check(job.spec), parse, job.input, job.output)


if __name__ == "__main__":
    run(main)
