"""What the workflow's jobs share: their outputs, their logs, and what makes them run again."""

import functools
import hashlib
import logging
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from omicpanel import __version__
from omicpanel.errors import InputError
from omicpanel.methods.registry import METHODS
from omicpanel.packaged import PACKAGE, workflow_root
from omicpanel.settings import Analysis
from omicpanel.sources import cache

TABLES = ("summary", "folds", "predictions", "selections", "frequencies", "roc", "classes", "notes")
ERROR_PREFIX = "omicpanel error: "

_IMPORT = re.compile(r"^\s*from (omicpanel\.[\w.]+) import (\w*)", re.MULTILINE)
# Parameters reach jobs as values, so registering one method need not rerun the others.
_UNTRACKED = {"omicpanel.methods.registry"}


@functools.cache
def code(script: str, method: str | None = None) -> str:
    """The package's version, and a digest of all its code that a script and a method import."""
    pending = [workflow_root() / "scripts" / f"{script}.py"]
    if script == "report":
        pending += [PACKAGE / "reporting" / f"report.{kind}" for kind in ("html", "css")]
    if method is not None:
        pending.append(_source(METHODS[method].module))
    texts: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) not in texts and path.is_file():
            texts[path] = path.read_text(encoding="utf-8")
            for module, name in _IMPORT.findall(texts[path]):
                if module not in _UNTRACKED:
                    pending += [_source(module), _source(f"{module}.{name}")]
    digest = hashlib.sha256("".join(sorted(texts.values())).encode())
    return f"{__version__}+{digest.hexdigest()[:12]}"


def _source(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"


@functools.cache
def checksum(path: str) -> str | None:
    """A file's SHA-256, or None if there is no such file."""
    return cache.checksum(Path(path)) if Path(path).is_file() else None


def final_outputs(analyses: Mapping[str, Analysis]) -> list[str]:
    outputs = []
    for name, analysis in analyses.items():
        files = ["report.html", *(f"{table}.tsv" for table in TABLES)]
        files += [f"figures/{f}.{k}" for f in ("comparison", "roc") for k in ("pdf", "png", "tsv")]
        files += [f"panels/{m}.{k}" for m in analysis.settings.methods for k in ("json", "tsv")]
        files += ["validation.tsv"] * bool(analysis.tests)
        outputs += [f"results/{name}/{file}" for file in files]
    return outputs


def remove_other_panels(results: Path, methods: Collection[str]) -> None:
    """Take away the panels of methods no longer listed: they may stem from other data."""
    for method in METHODS.keys() - set(methods):
        for kind in ("json", "tsv"):
            (results / "panels" / f"{method}.{kind}").unlink(missing_ok=True)


@contextmanager
def logged(path: str) -> Iterator[logging.Logger]:
    """Log to a file, and warnings to the console too. A user's mistake ends in one plain line."""
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    handlers: list[logging.Handler] = [logging.FileHandler(path, "w", encoding="utf-8"), console]
    logging.basicConfig(format="%(message)s", handlers=handlers)
    logging.captureWarnings(True)
    log = logging.getLogger("omicpanel")
    log.setLevel(logging.INFO)
    try:
        yield log
    except InputError as error:
        log.error("%s%s", ERROR_PREFIX, error)
        sys.exit(1)
    except Exception:
        log.exception("The job failed.")
        sys.exit(1)
