from pathlib import Path

from omicpanel.config import parse_settings
from omicpanel.jobs import logged
from omicpanel.settings import Source
from omicpanel.sources.join import read_cohort

with logged(snakemake.log[0]) as log:
    settings = parse_settings(snakemake.params.options)
    cohort = read_cohort(Source(**snakemake.params.source), settings)
    cohort.save(Path(snakemake.output.cohort[0]))
    for note in cohort.notes:
        log.warning(note)
