# Snakemake applies this to every run, over any --profile. So cores, executors and resources do not belong here.
show-failed-logs: true
scheduler: greedy  # the default starts a solver whenever two jobs are ready
rerun-incomplete: true  # nothing half-written ever has an output's name, so there is nothing to look into first
