# In: artifacts. Out: the scores of a baseline for each trial, and all of them in scores.csv.


rule evaluate:
    input:
        artifact=trials.artifact,
    output:
        scores=trials.file,
    log:
        trials.log,
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 4000 + 1000 * gb),
        runtime=scaled(lambda w, gb: 20 + trials.epochs(w, default=100) * (0.1 + 15 * gb)),
    params:
        command=trials.command,
        fingerprint=trials.fingerprint,
    shell:
        "{params.command} --input {input.artifact:q} --output {output.scores:q} --log {log:q}"


rule scores:
    input:
        scores=trials.files,
    output:
        table=trials.table,
    log:
        trials.table_log,
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 300),
        runtime=scaled(lambda w, gb: 5),
    params:
        command=plan.plain_command("scores"),
        fingerprint=trials.table_fingerprint,
    shell:
        "{params.command} --input {input.scores:q} --output {output.table:q} --log {log:q}"
