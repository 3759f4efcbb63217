"""Import branching samples that learn2branch, Hybrid or Ecole wrote."""

from batchmill.branching.build import build_branching
from batchmill.config.branching import Branching
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_branching(Branching.check(job.spec), job.input, job.output, job.threads)


if __name__ == "__main__":
    run(main)
