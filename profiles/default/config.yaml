# Snakemake applies this to every run, over any --profile. So cores, executors and resources do not belong here.
show-failed-logs: true
scheduler: greedy  # the default starts a solver whenever two jobs are ready
