"""Write the small cells of NAS-Bench-101 as a TFRecord, with made-up metrics."""

from batchmill.config.nasbench101 import Synthetic
from batchmill.nasbench101.synthetic import made_up, search_space, write_records
from batchmill.workflow.job import Job, run


def main(job: Job) -> None:
    settings = Synthetic.check(job.spec)
    write_records(made_up(search_space(settings.vertices), settings.seed), job.output)


if __name__ == "__main__":
    run(main)
