# Use it with `--workflow-profile slurm`, which takes the place of profiles/default. See docs/clusters.md.
executor: slurm
jobs: 200
local-cores: 4  # for downloads, which run on the submitting node
retries: 2  # each doubles the job's memory and run time
latency-wait: 60
keep-going: true
show-failed-logs: true
scheduler: greedy
rerun-incomplete: true
slurm-status-command: squeue  # works with or without an accounting database
