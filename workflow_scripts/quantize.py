"""Turn a data set's values into integer levels."""

from batchmill.config.quantize import Quantize
from batchmill.quantize.build import build_quantize
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    (parent,) = job.input
    build_quantize(Quantize.check(job.spec), parent, job.output)


if __name__ == "__main__":
    run(main)
