from pathlib import Path

from omicpanel.config import parse_downloads
from omicpanel.jobs import logged
from omicpanel.settings import Source
from omicpanel.sources.cache import Entry
from omicpanel.sources.load import download
from omicpanel.tsv import save_table

with logged(snakemake.log[0]):
    files = download(Source(**snakemake.params.accession), parse_downloads(snakemake.config))
    records = {path.name: Entry(path).record() for path in files.values()}
    rows = [(name, record.get("url"), record.get("sha256")) for name, record in records.items()]
    save_table(Path(snakemake.output.record), ["file", "url", "sha256"], rows)
