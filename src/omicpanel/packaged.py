"""Where the files that ship with the package are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def workflow_root() -> Path:
    """The folder of the Snakefile: inside the package in a wheel, two levels up in a checkout."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]
