# In: an artifact of images or features. Out: an artifact of integer levels, with the quantiser.


rule quantize:
    input:
        parent=plan.parent,
    output:
        artifact=plan.artifacts("quantize"),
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
