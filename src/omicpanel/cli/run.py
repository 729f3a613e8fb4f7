"""`omicpanel run`: check the input, write a config, and hand it to the packaged workflow."""

import sys
from pathlib import Path
from typing import Any

from omicpanel.cli.config_files import is_ours, read_yaml, stamped
from omicpanel.cli.launch import launch
from omicpanel.config import checked, config_schema, map_paths, parse_config
from omicpanel.errors import InputError, listing
from omicpanel.jobs import final_outputs
from omicpanel.names import find_name
from omicpanel.settings import Analysis
from omicpanel.tsv import load_table

Entries = dict[str, dict[str, Any]]


def run_analyses(
    config: Path | None,
    name: str | None,
    overrides: dict[str, Any],
    out: Path,
    own_arguments: list[str],
    user_arguments: list[str],
) -> None:
    entries = _entries(config, name, overrides)
    analyses = parse_config({"analyses": entries})
    target = _config_target(out, config)
    stored: Entries = read_yaml(target)["analyses"] if target.exists() else {}
    for key, analysis in analyses.items():
        finished = (out / "results" / key / "report.html").exists()
        if finished and key in stored:
            _refuse_to_overwrite(stored[key], entries[key], out / "results" / key)
        if not finished or stored.get(key) != entries[key]:
            _check_input(key, analysis)

    out.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(".tmp")
    draft.write_text(stamped({"analyses": stored | entries}), encoding="utf-8")
    draft.replace(target)
    launch(target, [*final_outputs(analyses), *own_arguments], user_arguments)
    for key in analyses:
        if (report := out / "results" / key / "report.html").exists():
            _print_summary(report.with_name("summary.tsv"))
            print(f"Report: {report}")


def _entries(config: Path | None, name: str | None, overrides: dict[str, Any]) -> Entries:
    """The analyses to run, checked, with the options in them and their paths absolute."""
    if config is None:
        if absent := [f"--{key}" for key in ("matrix", "samples", "label") if key not in overrides]:
            raise InputError(f"Give {listing(absent)}, or else --config.")
        entries: Entries = {name or "analysis": {}}
    else:
        entries = checked(read_yaml(config), config_schema(), partial=True)["analyses"]
        if name is not None and len(entries) == 1:
            entries = {name: entries.popitem()[1]}
        elif name is not None:
            name = list(entries)[find_name(name, list(entries), f"{config} has no analysis")]
            entries = {name: entries[name]}
        entries = _with_full_paths(entries, config)
    for entry in entries.values():
        for key, value in overrides.items():
            section, _, inner = key.rpartition(".")
            (entry.setdefault(section, {}) if section else entry)[inner] = value
    return _with_full_paths(checked({"analyses": entries}, config_schema())["analyses"], None)


def _with_full_paths(entries: Entries, config: Path | None) -> Entries:
    located: Entries = map_paths({"analyses": entries}, lambda path: _locate(path, config))[
        "analyses"
    ]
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
    before, now = Path(old["matrix"]), Path(new["matrix"])
    # A matrix that has been moved is still the same analysis.
    other_matrix = before.exists() and now.exists() and not before.samefile(now)
    if other_matrix or old["label"].casefold() != new["label"].casefold():
        raise InputError(
            f"{results} holds the results of another analysis, of '{old['label']}' in {before}. "
            "Choose another --name or --out, or delete that folder."
        )


def _check_input(name: str, analysis: Analysis) -> None:
    """Find any fault of the files before anything is written, and say how they are read."""
    from omicpanel.evaluation.tuning import check_methods
    from omicpanel.preprocessing.folds import plan_folds
    from omicpanel.sources.join import read_cohort

    cohort = read_cohort(analysis.source, analysis.settings)
    check_methods(analysis.settings.methods, cohort, analysis.settings)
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
