# batchmill: raw data in, PyTorch batches out. config.yaml lists the data sets; docs/config.md explains it.

import os
import sys

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import min_version

from batchmill.config.files import read_configs
from batchmill.errors import BatchmillError
from batchmill.report.directive import caption
from batchmill.workflow.plan import Plan
from batchmill.workflow.resources import scaled
from batchmill.workflow.starting import correct_at_start
from batchmill.workflow.trials import Trials

min_version("9.0")

in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

try:
    read_configs(filter(os.path.isfile, workflow.overwrite_configfiles))  # only to refuse repeated keys
    plan = Plan(str(workflow.current_basedir), config, sys.argv, in_conda)
except BatchmillError as error:
    sys.exit(f"Error in the config:\n{error}")

correct_at_start(workflow, plan, sys.argv)
trials = Trials(plan)


report: caption(plan, trials)


rule all:
    default_target: True
    input:
        plan.targets,
        trials.targets,


include: "rules/download.smk"
include: "rules/sources.smk"
include: "rules/split.smk"
include: "rules/quantize.smk"
include: "rules/hdc.smk"
include: "rules/nasbench101.smk"
include: "rules/predictor.smk"
include: "rules/branching.smk"
include: "rules/milp.smk"
include: "rules/evaluate.smk"
include: "rules/lock.smk"
