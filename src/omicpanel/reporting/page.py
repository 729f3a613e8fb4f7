"""The report: one self-contained page, filled from an analysis's result files."""

import base64
import math
from collections.abc import Mapping
from pathlib import Path

import jinja2

from omicpanel.methods.registry import METHODS
from omicpanel.panel import Panel
from omicpanel.reporting.verdict import verdict
from omicpanel.settings import SCALINGS, Settings
from omicpanel.tsv import Rows, number


def render_report(results: Path, tables: Mapping[str, Rows], settings: Settings) -> str:
    panels = {m: Panel.load(results / "panels" / f"{m}.json") for m in settings.methods}
    frequencies: dict[str, dict[str, float]] = {method: {} for method in panels}
    for row in tables["frequencies"]:
        frequencies[row["method"]][row["feature"]] = float(row["frequency"])

    def picture(name: str) -> dict[str, object] | None:
        if not (path := results / "figures" / f"{name}.png").exists():
            return None
        data = path.read_bytes()
        # A PNG's width follows its signature and the name of its first chunk.
        width = int.from_bytes(data[16:20]) * 5 // 8
        return {"src": f"data:image/png;base64,{base64.b64encode(data).decode()}", "width": width}

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("omicpanel.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"fixed": _fixed, "digits": _digits, "number": number}
    environment.globals["picture"] = picture
    primary = panels[settings.methods[0]]
    optional: dict[str, Rows] = dict.fromkeys(["permutation", "null", "validation"], ())
    return environment.get_template("report.html").render(
        optional | dict(tables),
        name=results.name,
        verdict=verdict(tables, len(primary.features)),
        methods=METHODS,
        panels=panels,
        primary=primary,
        frequencies=frequencies,
        scalings=SCALINGS,
        settings=settings,
    )


def _show(value: str | float, form: str) -> str:
    figure = number(value) if isinstance(value, str) else value
    return "NA" if math.isnan(figure) else format(figure, form).replace("-", "−")


def _fixed(value: str | float, places: int = 2) -> str:
    return _show(value, f"z.{places}f")


def _digits(value: str | float, significant: int = 2) -> str:
    return _show(value, f"z.{significant}g")
