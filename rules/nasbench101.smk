# In: a NAS-Bench-101 TFRecord or nasbench.hdf5, which may be a synthetic one. Out: an artifact with the table of cells.

from batchmill.nasbench101.wiring import Wiring

nasbench101 = Wiring(plan)


rule nasbench101:
    input:
        file=nasbench101.raw_files,
    output:
        artifact=plan.artifacts("nasbench101"),
    log:
        plan.log,
    conda:
        plan.environment
    threads: 2
    resources:
        mem_mb=scaled(lambda w, gb: 800 + 500 * gb),
        runtime=scaled(lambda w, gb: 10 + 2 * gb),
    params:
        command=plan.command,
        fingerprint=plan.fingerprint,
    shell:
        "{params.command} --input {input.file:q} --output {output.artifact:q} --threads {threads} --log {log:q}"


rule nasbench101_synthetic:
    output:
        file=nasbench101.synthetic_file,
    log:
        nasbench101.synthetic_log,
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=scaled(lambda w, gb: 2500 if plan.datasets[w.name].synthetic.vertices == 7 else 800),
        runtime=scaled(lambda w, gb: 15),
    params:
        command=nasbench101.synthetic_command,
        fingerprint=nasbench101.synthetic_fingerprint,
    shell:
        "{params.command} --output {output.file:q} --log {log:q}"
