"""Read CIFAR-10's pickled batches."""

from batchmill.config.sources import Cifar
from batchmill.sources.build import build_source
from batchmill.sources.cifar import parse
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_source(Cifar.check(job.spec), parse, job.input, job.output)


if __name__ == "__main__":
    run(main)
