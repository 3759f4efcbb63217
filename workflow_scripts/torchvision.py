"""Read one of torchvision's data sets. The first input is the folder for its own downloads."""

from batchmill.config.own_data import Torchvision
from batchmill.torchvision.build import build_torchvision
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    downloads, *paths = job.input
    build_torchvision(Torchvision.check(job.spec), paths, downloads.expanduser(), job.output, job.threads)


if __name__ == "__main__":
    run(main)
