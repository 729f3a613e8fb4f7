from pathlib import Path

from omicpanel.evaluation.fitting import Chunk
from omicpanel.jobs import logged
from omicpanel.panel import save_panels

with logged(snakemake.log[0]):
    chunk = Chunk.load(snakemake.input, snakemake.params)
    save_panels(chunk.fit(snakemake.wildcards.method), Path(snakemake.output.panels))
