"""Train one baseline with one seed, and score it."""

from batchmill.config.evaluate import Trial
from batchmill.evaluate.trial import run_trial
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    (artifact,) = job.input
    run_trial(Trial.check(job.spec["trial"]), job.spec["swept"], artifact, job.output)


if __name__ == "__main__":
    run(main)
