# In: a family of random instances, or folders of .lp and .mps files. Out: an artifact of packed graphs.
# Each `milp_shard` job solves its share of one part, and `milp` packs them all.

from batchmill.workflow.shards import ShardPlan

shards = ShardPlan(plan)


rule milp_shard:
    output:
        note=shards.note,
    log:
        shards.log,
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
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --output {output.artifact:q} --log {log:q}"
