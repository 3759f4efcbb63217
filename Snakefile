# batchmill: raw data in, PyTorch batches out. config.yaml lists the data sets; docs/config.md explains it.

import sys

from snakemake.utils import min_version

from batchmill.errors import BatchmillError
from batchmill.workflow.plan import Plan

min_version("9.0")

try:
    plan = Plan(str(workflow.current_basedir), config)
except BatchmillError as error:
    sys.exit(f"Error in the config:\n{error}")


rule all:
    default_target: True
    input:
        plan.targets,


include: "rules/download.smk"
include: "rules/sources.smk"
include: "rules/split.smk"
include: "rules/quantize.smk"
include: "rules/hdc.smk"
include: "rules/nasbench101.smk"
include: "rules/predictor.smk"
include: "rules/branching.smk"
include: "rules/milp.smk"
