"""Read a NAS-Bench-101 TFRecord, or a nasbench.hdf5, into a table of cells."""

from batchmill.config.nasbench101 import Nasbench101
from batchmill.nasbench101.build import build_nasbench101
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_nasbench101(Nasbench101.check(job.spec), job.input, job.output, job.threads)


if __name__ == "__main__":
    run(main)
