# In: a table of cells. Out: an artifact of predictor inputs and normalised accuracies, in parts.


rule predictor:
    input:
        parent=plan.parent,
    output:
        artifact=plan.artifacts("predictor"),
    log:
        plan.log,
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 600 + 4000 * gb),
        runtime=scaled(lambda w, gb: 10 + 2 * gb),
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.parent:q} --output {output.artifact:q} --log {log:q}"
