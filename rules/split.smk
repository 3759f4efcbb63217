# In: an artifact with nothing fitted in it. Out: an artifact of disjoint parts drawn from its rows.


rule split:
    input:
        parent=plan.parent,
    output:
        artifact=plan.artifacts("split"),
    log:
        plan.log,
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.parent:q} --output {output.artifact:q} --log {log:q}"
