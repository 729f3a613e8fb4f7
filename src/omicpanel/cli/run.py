"""`omicpanel run`: check the input, write a config, and hand it to the packaged workflow."""

import sys
from pathlib import Path
from typing import Any

from omicpanel.biology.settings import check_interpretations
from omicpanel.cli.config_files import is_ours, read_yaml, stamped
from omicpanel.cli.launch import launch
from omicpanel.config import checked, config_schema, map_paths, parse_config, parse_downloads
from omicpanel.errors import InputError
from omicpanel.jobs import final_outputs
from omicpanel.names import find_name
from omicpanel.services import DownloadSettings
from omicpanel.settings import Analysis
from omicpanel.sources.recognise import is_accession
from omicpanel.tsv import load_table

Entries = dict[str, dict[str, Any]]

_SOURCES = ("matrix", "geo", "pdc")


def run_analyses(
    config: Path | None,
    name: str | None,
    overrides: dict[str, Any],
    out: Path,
    own_arguments: list[str],
    user_arguments: list[str],
) -> None:
    loaded = checked(read_yaml(config), config_schema()) if config else {"analyses": {}}
    loaded = map_paths(loaded, lambda path: _locate(path, config))
    entries = _entries(loaded["analyses"], name, overrides)
    analyses, downloads = parse_config({"analyses": entries}), parse_downloads(loaded)
    target = _config_target(out, config)
    check_interpretations(analyses)
    stored: Entries = read_yaml(target)["analyses"] if target.exists() else {}
    for key, analysis in analyses.items():
        finished = (out / "results" / key / "report.html").exists()
        if finished and key in stored:
            _refuse_to_overwrite(stored[key], entries[key], out / "results" / key)
        if not finished or stored.get(key) != entries[key]:
            _check_input(key, analysis, downloads)

    out.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(".tmp")
    draft.write_text(stamped(loaded | {"analyses": stored | entries}), encoding="utf-8")
    draft.replace(target)
    launch(target, [*final_outputs(analyses), *own_arguments], user_arguments)
    for key in analyses:
        if (report := out / "results" / key / "report.html").exists():
            _print_summary(report.with_name("summary.tsv"))
            print(f"Report: {report}")


def _entries(entries: Entries, name: str | None, overrides: dict[str, Any]) -> Entries:
    """The analyses to run, checked, with the options in them and their paths absolute."""
    if not entries and not overrides.keys() & set(_SOURCES):
        raise InputError("Give the data with --matrix, --geo or --pdc, or give a --config.")
    if len(entries) < 2 and (name or not entries):
        entries = {name or "analysis": next(iter(entries.values()), {})}
    elif name is not None:
        name = list(entries)[find_name(name, list(entries), "The config has no analysis")]
        entries = {name: entries[name]}
    for service in ("geo", "pdc"):
        given = overrides.get(service)
        if (
            given
            and not is_accession(given, service.replace("geo", "gse").upper())
            and Path(given).exists()
        ):
            overrides["matrix"] = overrides.pop(service)
    tests = overrides.pop("test", [])
    for entry in entries.values():
        for key in _SOURCES if overrides.keys() & set(_SOURCES) else ():
            entry.pop(key, None)
        for key, value in overrides.items():
            section, _, inner = key.rpartition(".")
            (entry.setdefault(section, {}) if section else entry)[inner] = value
        for number, files in enumerate(tests, 1):
            cohort = dict(zip(("matrix", "samples"), files.split(",", 1), strict=False))
            cohort |= {"label": entry["label"]} if entry.get("label") else {}
            entry.setdefault("tests", {})[f"test{number}"] = cohort
    whole = checked({"analyses": entries}, config_schema())
    located: Entries = map_paths(whole, lambda path: _locate(path, None))["analyses"]
    return located


def _locate(path: str, config: Path | None) -> str:
    """A path from the current folder, as for Snakemake, or else from that of the config."""
    here = Path(path).expanduser().absolute()
    if config is None:
        return str(here)
    beside = (config.parent / path).absolute()
    if here.exists() and beside.exists() and not here.samefile(beside):
        raise InputError(f"'{path}' in {config} could be {here} or {beside}. Give its full path.")
    return str(beside if beside.exists() else here)


def _config_target(out: Path, config: Path | None) -> Path:
    target = out / "config.yaml"
    if target.exists() and not is_ours(target) and config and target.samefile(config):
        target = out / "config.resolved.yaml"
    if target.exists() and not is_ours(target):
        raise InputError(
            f"{target} was written or edited by hand, and is left as it is. Run it with "
            f"--config {target}, or choose another --out."
        )
    return target


def _refuse_to_overwrite(old: dict[str, Any], new: dict[str, Any], results: Path) -> None:
    before, now = (next(filter(None, map(entry.get, _SOURCES))) for entry in (old, new))
    other = before.casefold() != now.casefold()
    if old.get("matrix") and new.get("matrix"):
        # A matrix that has been moved is still the same analysis.
        other = Path(before).exists() and Path(now).exists() and not Path(before).samefile(now)
    was, becomes = ((entry.get("label") or "label") for entry in (old, new))
    if other or was.casefold() != becomes.casefold():
        raise InputError(
            f"{results} holds the results of another analysis, of '{was}' in {before}. "
            "Choose another --name or --out, or delete that folder."
        )


def _check_input(name: str, analysis: Analysis, downloads: DownloadSettings) -> None:
    """Find any fault of the files before anything is written, and say how they are read."""
    from omicpanel.evaluation.external import check_test
    from omicpanel.evaluation.tuning import check_methods
    from omicpanel.preprocessing.folds import plan_folds
    from omicpanel.sources.analysis import read_cohort
    from omicpanel.sources.samples import read_samples

    cohort = read_cohort(analysis.source, analysis.settings, analysis.merge, downloads)
    check_methods(analysis.settings.methods, cohort, analysis.settings)
    for test in analysis.tests.values():
        check_test(cohort, read_samples(test.source, downloads))
    plan = plan_folds(cohort, analysis.settings.folds)
    sizes = f"{len(cohort.samples):,} samples, {len(cohort.features):,} features"
    heading = f"{name}: {sizes}, {len(cohort.classes)} classes."
    print(heading, *cohort.notes, *plan.notes, sep="\n  ", file=sys.stderr)


def _print_summary(path: Path) -> None:
    print(f"\n{'method':<20}{'AUC (95% interval)':<22}features")
    for row in load_table(path):
        figures = (float(row[key]) for key in ("auc", "auc_low", "auc_high"))
        auc = "NA" if row["auc"] == "NA" else "{:.3f} ({:.2f} to {:.2f})".format(*figures)
        print(f"{row['method']:<20}{auc:<22}{float(row['n_features']):8.1f}")
