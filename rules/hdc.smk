# In: an artifact of 8-bit images or levels, and perhaps an item memory. Out: an artifact of hypervectors.


rule hdc:
    input:
        parent=plan.parent,
        item_memory=plan.raw_files,
    output:
        artifact=plan.artifacts("hdc"),
    log:
        plan.log,
    threads: 4
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.parent:q} --output {output.artifact:q} --threads {threads} --log {log:q}"
