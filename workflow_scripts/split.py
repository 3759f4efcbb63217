"""Draw disjoint parts from a data set."""

from batchmill.config.split import Split
from batchmill.split.build import build_split
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    (parent,) = job.input
    build_split(Split.check(job.spec), parent, job.output)


if __name__ == "__main__":
    run(main)
