# In: raw files, local or downloaded. Out: an artifact of labelled rows.
# There is one rule for each source kind, with the most threads that it can use.

for kind, most_threads in {
    "idx": 1,
    "cifar": 1,
    "isolet": 1,
    "ucihar": 1,
    "table": 4,
    "images": 8,
    "arrays": 1,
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
        threads: most_threads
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
    threads: 8
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
        downloads=lambda wildcards, output: plan.config.downloads,  # takes `output`, so that a move reruns nothing
    shell:
        "{params.command} --input {params.downloads:q} {input.files:q} --output {output.artifact:q} "
        "--threads {threads} --log {log:q}"
