from pathlib import Path

from omicpanel.cohort import Cohort
from omicpanel.evaluation.description import describe
from omicpanel.jobs import logged
from omicpanel.panel import Panel
from omicpanel.tsv import save_rows

with logged(snakemake.log[0]):
    cohort = Cohort.load(Path(snakemake.input.cohort[0]))
    for table, rows in describe(cohort, Panel.load(snakemake.input.panel)).items():
        save_rows(Path(snakemake.output[table]), rows)
