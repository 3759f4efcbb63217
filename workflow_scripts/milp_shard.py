"""Solve instances until one shard has its samples, and note which files keep them."""

from pathlib import Path

from batchmill.config.milp import Milp
from batchmill.milp.shards import Shards
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    folder = Path(job.spec["folder"])
    episodes = Shards(Milp.check(job.spec["entry"]), folder).solved(job.spec["part"], job.spec["shard"])
    job.output.write_text("".join([f"{one.path.relative_to(folder)} {one.outcome} {one.rows}\n" for one in episodes]))


if __name__ == "__main__":
    run(main)
