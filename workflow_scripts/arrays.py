"""Read rows and labels from .npz or .npy files."""

from batchmill.arrays.build import build_arrays
from batchmill.config.own_data import Arrays
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_arrays(Arrays.check(job.spec), job.input, job.output)


if __name__ == "__main__":
    run(main)
