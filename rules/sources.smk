# In: raw files, local or downloaded. Out: an artifact of labelled rows.
# There is one rule for each source kind, with the most threads that it can use and its MB for each GB of input.

for kind, (most_threads, growth) in {
    "idx": (1, 20000),
    "cifar": (1, 5000),
    "isolet": (1, 20000),
    "ucihar": (1, 20000),
    "table": (4, 1000),
    "images": (8, 100),
    "arrays": (1, 200),
}.items():

    rule:
        name:
            kind
        input:
            files=plan.raw_files,
        output:
            artifact=plan.artifacts(kind),
        log:
            plan.log,
        conda:
            plan.environment
        threads: most_threads
        resources:
            mem_mb=scaled(lambda w, gb, growth=growth: 1500 + growth * gb),
            runtime=scaled(lambda w, gb: 10 + 10 * gb),
        params:
            command=plan.command,
            fingerprint=plan.fingerprint,
        shell:
            "{params.command} --input {input.files:q} --output {output.artifact:q} --threads {threads} --log {log:q}"


rule torchvision:
    input:
        files=plan.raw_files,
    output:
        artifact=plan.artifacts("torchvision"),
    log:
        plan.log,
    conda:
        plan.environment
    threads: 8
    resources:
        mem_mb=scaled(lambda w, gb: 4000 + 2000 * gb),
        runtime=scaled(lambda w, gb: 60 + 10 * gb),
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
        downloads=lambda wildcards, output: plan.config.downloads,  # takes `output`, so that a move reruns nothing
    shell:
        "{params.command} --input {params.downloads:q} {input.files:q} --output {output.artifact:q} "
        "--threads {threads} --log {log:q}"
