# In: an artifact of 8-bit images or levels, and perhaps an item memory. Out: an artifact of hypervectors.


rule hdc:
    input:
        parent=plan.parent,
        item_memory=plan.raw_files,
    output:
        artifact=plan.artifacts("hdc"),
    log:
        plan.log,
    conda:
        plan.environment
    threads: 4
    resources:
        mem_mb=scaled(lambda w, gb: 1000 + plan.datasets[w.name].dim / 200 + 200 * gb),
        runtime=scaled(lambda w, gb: 10 + (1 + 5 * gb) * plan.datasets[w.name].dim / 10000),
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.parent:q} --output {output.artifact:q} --threads {threads} --log {log:q}"
