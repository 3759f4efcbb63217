"""Pack the solved shards of a data set."""

from batchmill.config.milp import SHARD_FOLDER, Milp
from batchmill.milp.build import build_milp
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_milp(Milp.check(job.spec), job.output.parent / SHARD_FOLDER, job.output)


if __name__ == "__main__":
    run(main)
