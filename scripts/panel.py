from pathlib import Path

from omicpanel.evaluation.frequencies import save_marker_table
from omicpanel.jobs import logged
from omicpanel.panel import FINAL, load_panels

with logged(snakemake.log[0]):
    panels = load_panels(snakemake.input.panels)
    panels[FINAL].save(snakemake.output.panel)
    save_marker_table(panels, Path(snakemake.output.table))
