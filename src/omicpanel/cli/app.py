"""The commands and their options."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from omicpanel import __version__
from omicpanel.errors import InputError
from omicpanel.settings import FoldSettings, Settings

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _option(metavar: str, text: str, default: object = None) -> Any:
    return typer.Option(metavar=metavar, help=text if default is None else f"{text} [{default}]")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"omicpanel {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """From an omics matrix to a small biomarker panel with an honest performance figure."""


@app.command()
def run(
    out: Annotated[Path, _option("DIR", "Where the config, the results and the logs go.")],
    matrix: Annotated[Path | None, _option("FILE", "Features by samples, TSV or CSV.")] = None,
    samples: Annotated[Path | None, _option("FILE", "The sample sheet, TSV or CSV.")] = None,
    label: Annotated[str | None, _option("COLUMN", "The sheet's column of classes.")] = None,
    positive: Annotated[str | None, _option("CLASS", "Of two classes, the one to detect.")] = None,
    subject: Annotated[
        str | None, _option("COLUMN", "The column of subjects, or 'none'.", "found by its name")
    ] = None,
    log: Annotated[str | None, _option("auto|yes|no", "Take logarithms?", Settings.log)] = None,
    methods: Annotated[
        str | None, _option("A,B", "The methods to compare, or 'all'.", ",".join(Settings.methods))
    ] = None,
    classifier: Annotated[
        str | None, _option("auto|ridge|svm|knn", "The model on a selection.", "auto")
    ] = None,
    force: Annotated[str | None, _option("A,B|FILE", "Features that every panel holds.")] = None,
    exclude: Annotated[str | None, _option("A,B|FILE", "Features that no panel holds.")] = None,
    candidates: Annotated[str | None, _option("A,B|FILE", "The only features to pick.")] = None,
    min_abundance: Annotated[
        float | None, _option("X", "The least mean of a feature, in the matrix's units.")
    ] = None,
    max_features: Annotated[int | None, _option("N", "The largest panel allowed.")] = None,
    repeats: Annotated[
        int | None, _option("N", "Repeats of the outer folds.", FoldSettings.repeats)
    ] = None,
    outer_folds: Annotated[
        int | None, _option("N", "Folds that assess a method.", FoldSettings.outer_folds)
    ] = None,
    inner_folds: Annotated[
        int | None, _option("N", "Folds that tune it.", FoldSettings.inner_folds)
    ] = None,
    seed: Annotated[int | None, _option("N", "The random seed.", FoldSettings.seed)] = None,
    config: Annotated[
        Path | None, _option("FILE", "A config file; other options override it.")
    ] = None,
    name: Annotated[
        str | None, _option("TEXT", "The analysis's name, or which of a config's.", "analysis")
    ] = None,
    cores: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores to use. [all]")
    ] = None,
    snakemake: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGS]", help="Arguments for Snakemake.")
    ] = None,
) -> None:
    """Compare methods by nested cross-validation; write their panels and a report."""
    from omicpanel.cli.run import run_analyses

    if snakemake and "--" not in sys.argv:
        raise InputError(
            f"'{snakemake[0]}' belongs to no option. Join a list by commas without spaces, put "
            "quotation marks around a name with spaces, and put -- before arguments for Snakemake."
        )
    given = {
        "matrix": matrix,
        "samples": samples,
        "label": label,
        "positive": positive,
        "subject": subject,
        "log": log,
        "methods": methods,
        "tuning.max_features": max_features,
        "tuning.classifier": classifier,
        "features.force": force,
        "features.exclude": exclude,
        "features.candidates": candidates,
        "filter.min_abundance": min_abundance,
        "repeats": repeats,
        "outer_folds": outer_folds,
        "inner_folds": inner_folds,
        "seed": seed,
    }
    overrides = {key: value for key, value in given.items() if value is not None}
    run_analyses(config, name, overrides, out, ["--cores", str(cores or "all")], snakemake or [])


@app.command()
def predict(
    panel: Annotated[Path, typer.Argument(help="A panel's JSON file.")],
    matrix: Annotated[Path, typer.Argument(help="Raw values, in the training matrix's units.")],
) -> None:
    """Classify new samples with a stored panel; write TSV to standard output."""
    from omicpanel.cli.predict import predict_file

    predict_file(panel, matrix)


def main() -> None:
    try:
        app(prog_name="omicpanel")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'A file'} cannot be used: {error.strerror}.")
