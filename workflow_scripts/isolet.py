"""Read ISOLET."""

from batchmill.config.sources import Isolet
from batchmill.sources.build import build_source
from batchmill.sources.isolet import parse
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_source(Isolet.check(job.spec), parse, job.input, job.output)


if __name__ == "__main__":
    run(main)
