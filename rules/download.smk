# In: a file's mirrors and checksum. Out: the checked file in the downloads folder, and a link to it.


rule download:
    output:
        link=plan.download_link,
    log:
        plan.download_log,
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 300),
        runtime=scaled(lambda w, gb: 120),
    params:
        command=plan.download_command,
    shell:
        "{params.command} --output {output.link:q} --log {log:q}"
