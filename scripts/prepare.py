from pathlib import Path

from omicpanel.config import parse_downloads, parse_settings
from omicpanel.jobs import logged
from omicpanel.raw import store
from omicpanel.settings import OtherCohort, Source
from omicpanel.sources.analysis import read_cohort

with logged(snakemake.log[0]) as log:
    params, downloads = snakemake.params, parse_downloads(snakemake.config)
    merge = {name: OtherCohort.from_dict(fields) for name, fields in params.merge.items()}
    cohort = read_cohort(Source(**params.source), parse_settings(params.options), merge, downloads)
    store(cohort, Path(snakemake.output.cohort[0]))
    for note in cohort.notes:
        log.warning(note)
