# In: an artifact of images or features. Out: an artifact of integer levels, with the quantiser.


rule quantize:
    input:
        parent=plan.parent,
    output:
        artifact=plan.artifacts("quantize"),
    log:
        plan.log,
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.parent:q} --output {output.artifact:q} --log {log:q}"
