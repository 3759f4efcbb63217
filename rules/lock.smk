# In: batchmill.lock and the artifacts that are wanted. Out: a mark that they match.
# Each job checks its own artifact; this covers those that were built before the lock file came or changed.


rule lock:
    input:
        lock=plan.lock,
        artifacts=[plan.artifact(name) for name in plan.config.wanted],
    output:
        mark=plan.lock_mark,
    log:
        plan.lock_log,
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 300),
        runtime=scaled(lambda w, gb: 5),
    params:
        command=plan.plain_command("lock"),
        fingerprint=plan.lock_fingerprint,
    shell:
        "{params.command} --input {input.lock:q} {input.artifacts:q} --output {output.mark:q} --log {log:q}"
