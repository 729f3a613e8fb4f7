from snakemake.utils import min_version

min_version("9.0")


# Snakemake merges config files, so the example is loaded only where no other analysis is given.
if "analyses" not in config:

    configfile: "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/validate.smk"
include: "workflow/rules/evidence.smk"
include: "workflow/rules/interpret.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        final_outputs(ANALYSES),
