"""Gather the scores of all trials in one CSV file, and show their means."""

from batchmill.evaluate.scores import means, read_trials, table_of, write_scores
from batchmill.summary import aligned
from batchmill.workflow.job import Job, log, run


def main(job: Job) -> None:
    trials = read_trials(job.input)
    write_scores(trials, job.output)
    log.info("%s", aligned(table_of(means(trials)), left=4))


if __name__ == "__main__":
    run(main)
