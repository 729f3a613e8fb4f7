"""What the figures of the interpretation stages share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

from matplotlib.figure import Figure

from omicpanel.tsv import save_rows

Rows = Sequence[dict[str, str]]

GREY = "#b4bac2"
STYLE: Final[dict[Any, Any]] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    # A name may hold dollar signs.
    "text.parse_math": False,
}


def save(figure: Figure, path: Path, rows: Rows) -> None:
    figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None}, bbox_inches="tight")
    figure.savefig(path.with_suffix(".png"), dpi=160, bbox_inches="tight")
    save_rows(path.with_suffix(".tsv"), rows)


def short(name: str, most: int = 14) -> str:
    name = "".join(filter(str.isprintable, name))
    return name if len(name) <= most else f"{name[: most - 1]}…"


def grouped(rows: Rows, *keys: str) -> dict[str, list[dict[str, str]]]:
    """The rows by their cells under these keys, in order of appearance."""
    groups: dict[str, list[dict[str, str]]] = {}
    for row in rows:
        groups.setdefault(", ".join(row[key] for key in keys), []).append(row)
    return groups
