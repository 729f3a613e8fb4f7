import json
from dataclasses import asdict
from pathlib import Path

from omicpanel.evaluation.external import validate_method
from omicpanel.evaluation.fitting import Chunk
from omicpanel.jobs import logged
from omicpanel.panel import Panel
from omicpanel.raw import RawCohort, restore
from omicpanel.settings import OtherCohort

with logged(snakemake.log[0]):
    chunk = Chunk.load(snakemake.input, snakemake.params)
    test = RawCohort(**restore(Path(snakemake.input.test[0])))
    how = OtherCohort.from_dict(snakemake.params.test)
    panel, outcome = validate_method(Panel.load(snakemake.input.panel), chunk, test, how)
    panel.save(snakemake.output.panel)
    Path(snakemake.output.outcome).write_text(json.dumps(asdict(outcome)))
