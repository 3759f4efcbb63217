"""Read UCI-HAR."""

from batchmill.config.sources import Ucihar
from batchmill.sources.build import build_source
from batchmill.sources.ucihar import parse
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_source(Ucihar.check(job.spec), parse, job.input, job.output)


if __name__ == "__main__":
    run(main)
