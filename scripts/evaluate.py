from pathlib import Path

from omicpanel.cohort import Cohort
from omicpanel.evaluation.results import evaluate
from omicpanel.jobs import logged, remove_other_panels
from omicpanel.panel import load_panels
from omicpanel.preprocessing.folds import Plan

with logged(snakemake.log[0]):
    panels = {
        method: load_panels(p for p in snakemake.input.panels if Path(p).parent.name == method)
        for method in snakemake.params.methods
    }
    cohort = Cohort.load(Path(snakemake.input.cohort[0]))
    results = evaluate(cohort, Plan.load(Path(snakemake.input.plan)), panels)
    for table, path in snakemake.output.items():
        results.save_table(table, Path(path))
    remove_other_panels(Path(snakemake.output.summary).parent, snakemake.params.methods)
