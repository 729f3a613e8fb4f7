from pathlib import Path

from omicpanel.jobs import logged
from omicpanel.reporting.figures import draw_comparison, draw_roc
from omicpanel.tsv import load_table

with logged(snakemake.log[0]):
    summary = load_table(Path(snakemake.input.summary))
    draw_comparison(summary, Path(snakemake.output.comparison[0]))
    draw_roc(summary, load_table(Path(snakemake.input.roc)), Path(snakemake.output.roc[0]))
