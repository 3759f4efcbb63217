"""Decode a folder of class folders."""

from batchmill.config.own_data import Images
from batchmill.images.build import build_images
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_images(Images.check(job.spec), job.input, job.output, job.threads)


if __name__ == "__main__":
    run(main)
