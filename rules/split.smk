# In: an artifact with nothing fitted in it. Out: an artifact of disjoint parts drawn from its rows.


rule split:
    input:
        parent=plan.parent,
    output:
        artifact=plan.artifacts("split"),
    log:
        plan.log,
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 600 + 1500 * gb),
        runtime=scaled(lambda w, gb: 10 + 2 * gb),
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.parent:q} --output {output.artifact:q} --log {log:q}"
