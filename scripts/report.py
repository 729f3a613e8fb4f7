from pathlib import Path

from omicpanel.config import parse_settings
from omicpanel.jobs import logged
from omicpanel.reporting.page import render_report
from omicpanel.settings import Source

with logged(snakemake.log[0]):
    page, params = Path(snakemake.output.page), snakemake.params
    settings = parse_settings(params.options)
    text = render_report(page.parent, Source(**params.source), settings, params.checksums)
    sections = "".join(Path(path).read_text(encoding="utf-8") for path in snakemake.input.biology)
    text = text.replace("<h2>What was done", sections + "<h2>What was done")
    page.write_text(text, encoding="utf-8")
