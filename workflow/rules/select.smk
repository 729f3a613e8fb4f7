rule select:
    input:
        cohort=rules.prepare.output.cohort,
        plan=rules.split.output.plan,
        filters=rules.filter.output.filters,
        groups=groups_if_used,
    output:
        panels=f"{WORK}/panels/{{method}}/{{chunk}}.json",
    log:
        "logs/{name}/select.{method}.{chunk}.log",
    conda:
        "../../envs/compute.yaml"
    resources:
        mem_mb=memory(6),
        runtime=minutes(120),
    params:
        repeats=chunk_repeats,
        options=lambda wildcards: refit_options(wildcards, wildcards.method),
        code=lambda wildcards: code("select_panels", wildcards.method),
    script:
        "../../scripts/select_panels.py"


rule panel:
    input:
        panels=lambda wildcards: fitted_panels(wildcards.name, wildcards.method),
    output:
        panel="results/{name}/panels/{method}.json",
        table=report(
            "results/{name}/panels/{method}.tsv",
            caption="../report/panel.rst",
            category="{name}",
            labels={"result": "panel of {method}"},
        ),
    log:
        "logs/{name}/panel.{method}.log",
    conda:
        "../../envs/compute.yaml"
    resources:
        mem_mb=memory(10),
        runtime=minutes(10),
    params:
        code=code("panel"),
    script:
        "../../scripts/panel.py"


rule evaluate:
    input:
        cohort=rules.prepare.output.cohort,
        plan=rules.split.output.plan,
        panels=lambda wildcards: of_each_method(
            wildcards, lambda method: fitted_panels(wildcards.name, method)
        ),
    output:
        **{table: f"results/{{name}}/{table}.tsv" for table in TABLES},
    log:
        "logs/{name}/evaluate.log",
    conda:
        "../../envs/compute.yaml"
    resources:
        mem_mb=memory(3),
        runtime=minutes(20),
    params:
        methods=lambda wildcards: list(settings(wildcards).methods),
        code=code("evaluate"),
    script:
        "../../scripts/evaluate.py"
