# In: a family of random instances, or folders of .lp and .mps files. Out: an artifact of packed graphs.
# Each `milp_shard` job solves its share of one part, and `milp` packs them all.

from batchmill.workflow.shards import ShardPlan

shards = ShardPlan(plan)


rule milp_shard:
    output:
        note=shards.note,
    log:
        shards.log,
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 1500 + 4 * min(500, int(w.size))),
        runtime=scaled(lambda w, gb: 10 + int(w.size) / 5),
    params:
        command=shards.command,
        fingerprint=shards.fingerprint,
    shell:
        "{params.command} --output {output.note:q} --log {log:q}"


rule milp:
    input:
        notes=shards.notes,
        instances=plan.raw_files,
    output:
        artifact=plan.artifacts("milp"),
    log:
        plan.log,
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 1000 + min(2000, shards.samples(w) / 100)),
        runtime=scaled(lambda w, gb: 10 + shards.samples(w) / 3000),
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --output {output.artifact:q} --log {log:q}"
