# In: a folder or archives of pickled branching samples. Out: an artifact of packed graphs.


rule branching:
    input:
        files=plan.raw_files,
    output:
        artifact=plan.artifacts("branching"),
    log:
        plan.log,
    conda:
        plan.environment
    threads: 2
    resources:
        mem_mb=scaled(lambda w, gb: 1000 + min(2000, 200 * gb)),
        runtime=scaled(lambda w, gb: 10 + 2 * gb),
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.files:q} --output {output.artifact:q} --threads {threads} --log {log:q}"
