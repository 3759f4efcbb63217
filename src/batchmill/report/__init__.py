"""What `snakemake --report` shows beside its own DAG and run times. It is drawn only when a report is made."""
