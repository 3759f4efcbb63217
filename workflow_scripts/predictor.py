"""Turn a table of cells into parts for training an accuracy predictor."""

from batchmill.config.predictor import Predictor
from batchmill.predictor.build import build_predictor
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    (parent,) = job.input
    build_predictor(Predictor.check(job.spec), parent, job.output)


if __name__ == "__main__":
    run(main)
