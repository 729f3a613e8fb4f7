from pathlib import Path

from omicpanel.cohort import Cohort
from omicpanel.evaluation.audit import audit
from omicpanel.evaluation.external import repeated_samples
from omicpanel.jobs import logged
from omicpanel.raw import RawCohort, restore
from omicpanel.settings import OtherCohort
from omicpanel.tsv import save_rows

with logged(snakemake.log[0]):
    cohort, overlaps = Cohort.load(Path(snakemake.input.cohort[0])), {}
    for path in map(Path, snakemake.input.tests):
        how = OtherCohort.from_dict(snakemake.params.tests[path.parent.name])
        overlaps[path.parent.name] = repeated_samples(cohort, RawCohort(**restore(path)), how)
    save_rows(Path(snakemake.output.audit), audit(cohort, overlaps))
