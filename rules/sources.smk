# In: raw files, local or downloaded. Out: an artifact with the parts train and test.
# There is one rule for each source kind: idx, cifar, isolet and ucihar.

for kind in ("idx", "cifar", "isolet", "ucihar"):

    rule:
        name:
            kind
        input:
            files=plan.raw_files,
        output:
            artifact=plan.artifacts(kind),
        log:
            plan.log,
        params:
            command=plan.command,
            fingerprint=plan.fingerprint,
        shell:
            "{params.command} --input {input.files:q} --output {output.artifact:q} --log {log:q}"
