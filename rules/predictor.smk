# In: a table of cells. Out: an artifact of predictor inputs and normalised accuracies, in parts.


rule predictor:
    input:
        parent=plan.parent,
    output:
        artifact=plan.artifacts("predictor"),
    log:
        plan.log,
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.parent:q} --output {output.artifact:q} --log {log:q}"
