rule permute:
    input:
        cohort=rules.prepare.output.cohort,
    output:
        **tables("permute"),
    log:
        "logs/{name}/permute.log",
    # One long job, best begun early.
    priority: 2
    conda:
        "../../envs/compute.yaml"
    resources:
        mem_mb=memory(6),
        runtime=minutes(480),
    params:
        options=lambda wildcards: refit_options(
            wildcards, primary(wildcards), "outer_folds", "permutations"
        ),
        gene_sets=lambda wildcards: checksums(group_files(wildcards)),
        code=primary_code("permute"),
    script:
        "../../scripts/permute.py"


rule stress:
    input:
        cohort=rules.prepare.output.cohort,
        plan=rules.split.output.plan,
        panels=lambda wildcards: fitted_panels(wildcards.name, primary(wildcards)),
    output:
        **tables("stress"),
    log:
        "logs/{name}/stress.log",
    conda:
        "../../envs/compute.yaml"
    resources:
        mem_mb=memory(6),
        runtime=minutes(120),
    params:
        options=lambda wildcards: refit_options(wildcards, primary(wildcards)),
        code=primary_code("stress"),
    script:
        "../../scripts/stress.py"


rule describe:
    input:
        cohort=rules.prepare.output.cohort,
        panel=lambda wildcards: f"results/{wildcards.name}/panels/{primary(wildcards)}.json",
    output:
        **tables("describe"),
    log:
        "logs/{name}/describe.log",
    conda:
        "../../envs/compute.yaml"
    resources:
        mem_mb=memory(5),
        runtime=minutes(10),
    params:
        code=code("describe"),
    script:
        "../../scripts/describe.py"


rule audit:
    input:
        cohort=rules.prepare.output.cohort,
        tests=lambda wildcards: expand(
            rules.prepare_test.output.cohort[0],
            name=wildcards.name,
            test=list(analysis(wildcards).tests),
        ),
    output:
        **tables("audit"),
    log:
        "logs/{name}/audit.log",
    conda:
        "../../envs/compute.yaml"
    resources:
        mem_mb=memory(5, besides=2000),
        runtime=minutes(10),
    params:
        tests=lambda wildcards: asdict(analysis(wildcards))["tests"],
        code=code("audit"),
    script:
        "../../scripts/audit.py"
