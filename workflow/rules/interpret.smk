from omicpanel.biology.settings import SharedSettings, interpretations
from omicpanel.packaged import PACKAGE

try:
    PLANS = interpretations(ANALYSES)
except InputError as error:
    raise WorkflowError(str(error)) from None


wildcard_constraints:
    stage="shared|network|survival|subsets|alterations|drugs|enrichment",


def biology_section(wildcards):
    return [f"results/{wildcards.name}/biology/section.html"] * (wildcards.name in PLANS)


def stage_folders(name, stages):
    return [f"results/{name}/biology/{stage}" for stage in stages if stage]


def stage_files(wildcards):
    return PLANS[wildcards.name].files(wildcards.stage)


def stage_options(wildcards):
    return PLANS[wildcards.name].options(wildcards.stage)


def stage_evidence(wildcards):
    way = "downloaded" if PLANS[wildcards.name].is_remote(wildcards.stage) else "read"
    path = f"results/{wildcards.name}/work/biology/{way}/{wildcards.stage}.json"
    return [path] * (wildcards.stage != "shared")


def stage_cohorts(wildcards):
    names = [wildcards.name, *PLANS[wildcards.name].discovery]
    return names * (wildcards.stage in ("shared", "subsets", "enrichment"))


def stage_tests(wildcards):
    return asdict(analysis(wildcards))["tests"] if wildcards.stage == "subsets" else {}


def stage_panels(wildcards):
    methods = stage_options(wildcards).get("methods", settings(wildcards).methods)
    paths = [f"results/{wildcards.name}/panels/{method}.json" for method in methods]
    return paths * (wildcards.stage == "enrichment")


def ranking_method(wildcards):
    method = stage_options(wildcards).get("method", SharedSettings.method)
    return method if wildcards.stage == "shared" else None


def ranking_files(wildcards):
    method = ranking_method(wildcards)
    return group_files(wildcards) if method and METHODS[method].uses_groups else []


def stage_settings(wildcards):
    if method := ranking_method(wildcards):
        return refit_options(wildcards, method)
    keys = {"network": ["seed"], "subsets": ["seed", "filter"]}
    return options(*keys.get(wildcards.stage, []))(wildcards)


def stored_cohorts(folders):
    return [f"{folder}/cohort.{kind}" for folder in folders for kind in ("json", "npy")]


rule biology_read:
    input:
        lambda wildcards: tracked(stage_files(wildcards)),
        feeder=lambda wildcards: stage_folders(
            wildcards.name, [PLANS[wildcards.name].feeder(wildcards.stage)]
        ),
    output:
        evidence=f"{WORK}/biology/read/{{stage}}.json",
    log:
        "logs/{name}/biology_read.{stage}.log",
    conda:
        "../../envs/sources.yaml"
    resources:
        mem_mb=memory(12, besides=4000),
        runtime=minutes(60),
    params:
        given=lambda wildcards: PLANS[wildcards.name].given(wildcards.stage),
        options=stage_options,
        checksums=lambda wildcards: checksums(stage_files(wildcards)),
        code=code("biology_evidence"),
    script:
        "../../scripts/biology_evidence.py"


use rule biology_read as biology_download with:
    output:
        evidence=f"{WORK}/biology/downloaded/{{stage}}.json",
    log:
        "logs/{name}/biology_download.{stage}.log",


# Compute nodes often have no network.
localrules:
    biology_download,


rule biology_stage:
    input:
        lambda wildcards: tracked(ranking_files(wildcards)),
        evidence=stage_evidence,
        panels=stage_panels,
        cohorts=lambda wildcards: stored_cohorts(
            f"results/{name}/work" for name in stage_cohorts(wildcards)
        ),
        tests=lambda wildcards: stored_cohorts(
            f"results/{wildcards.name}/work/tests/{test}"
            for test in stage_tests(wildcards)
        ),
    output:
        folder=directory("results/{name}/biology/{stage}"),
    log:
        "logs/{name}/biology.{stage}.log",
    conda:
        "../../envs/biology.yaml"
    resources:
        mem_mb=memory(6, besides=2000),
        runtime=minutes(60),
    params:
        options=stage_options,
        settings=stage_settings,
        cohorts=stage_cohorts,
        tests=stage_tests,
        checksums=lambda wildcards: checksums(ranking_files(wildcards)),
        code=lambda wildcards: code("biology_stage", ranking_method(wildcards)),
    script:
        "../../scripts/biology_stage.py"


rule biology_report:
    input:
        stages=lambda wildcards: stage_folders(
            wildcards.name, PLANS[wildcards.name].stages
        ),
    output:
        section="results/{name}/biology/section.html",
        figures=directory("results/{name}/biology/figures"),
    log:
        "logs/{name}/biology_report.log",
    conda:
        "../../envs/biology.yaml"
    resources:
        mem_mb=memory(10),
        runtime=minutes(10),
    params:
        template=checksum(str(PACKAGE / "reporting" / "biology.html")),
        code=code("biology_section"),
    script:
        "../../scripts/biology_section.py"
