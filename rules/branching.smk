# In: a folder or archives of pickled branching samples. Out: an artifact of packed graphs.


rule branching:
    input:
        files=plan.raw_files,
    output:
        artifact=plan.artifacts("branching"),
    log:
        plan.log,
    threads: 2
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.files:q} --output {output.artifact:q} --threads {threads} --log {log:q}"
