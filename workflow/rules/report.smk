rule figures:
    input:
        summary=rules.evaluate.output.summary,
        roc=rules.evaluate.output.roc,
    output:
        comparison=multiext("results/{name}/figures/comparison", ".pdf", ".png", ".tsv"),
        roc=multiext("results/{name}/figures/roc", ".pdf", ".png", ".tsv"),
    log:
        "logs/{name}/figures.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=memory(10),
        runtime=minutes(10),
    params:
        code=code("figures"),
    script:
        "../../scripts/figures.py"


rule report:
    input:
        tables=rules.evaluate.output,
        figures=rules.figures.output,
        biology=biology_section,
        panels=lambda wildcards: of_each_method(
            wildcards,
            lambda method: [f"results/{wildcards.name}/panels/{method}.json"],
        ),
    output:
        page=report(
            "results/{name}/report.html",
            caption="../report/report.rst",
            category="{name}",
            labels={"result": "report"},
        ),
    log:
        "logs/{name}/report.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=memory(10),
        runtime=minutes(10),
    params:
        source=lambda wildcards: asdict(ANALYSES[wildcards.name].source),
        checksums=lambda wildcards: checksums(all_files(wildcards)),
        options=options("inner_folds", "seed", "filter", "tuning"),
        code=code("report"),
    script:
        "../../scripts/report.py"
