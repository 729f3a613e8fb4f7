"""The report: one self-contained page, filled from an analysis's result files."""

import base64
import math
from pathlib import Path

import jinja2

from omicpanel import __version__
from omicpanel.methods.registry import METHODS
from omicpanel.panel import Panel
from omicpanel.settings import Settings, Source
from omicpanel.tsv import load_table, number


def render_report(
    results: Path, source: Source, settings: Settings, checksums: dict[str, str]
) -> str:
    names = ("summary", "folds", "frequencies", "classes", "notes")
    tables = {name: load_table(results / f"{name}.tsv") for name in names}
    methods = [row["method"] for row in tables["summary"]]
    frequencies: dict[str, dict[str, float]] = {method: {} for method in methods}
    for row in tables.pop("frequencies"):
        frequencies[row["method"]][row["feature"]] = float(row["frequency"])

    def picture(name: str) -> str:
        encoded = base64.b64encode((results / "figures" / f"{name}.png").read_bytes())
        return f"data:image/png;base64,{encoded.decode()}"

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("omicpanel", "reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"fixed": _fixed, "number": number}
    return environment.get_template("report.html").render(
        name=results.name,
        version=__version__,
        titles={method: METHODS[method].title for method in methods},
        panels={method: Panel.load(results / "panels" / f"{method}.json") for method in methods},
        frequencies=frequencies,
        files=[(Path(path).name, digest) for path, digest in checksums.items()],
        label=source.label,
        settings=settings,
        picture=picture,
        **tables,
    )


def _fixed(value: str | float, digits: int = 2) -> str:
    figure = number(value) if isinstance(value, str) else value
    return "NA" if math.isnan(figure) else f"{figure:z.{digits}f}".replace("-", "−")
