"""Read CSV, TSV, Excel or Parquet tables."""

from batchmill.config.own_data import Table
from batchmill.table.build import build_table
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    build_table(Table.check(job.spec), job.input, job.output, job.threads)


if __name__ == "__main__":
    run(main)
