"""Methods by cohorts under nested CV. Each folder holds matrix.tsv.gz and samples.tsv."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from common import load_folder, print_table
from omicpanel import nested_cv


def run(methods: str, repeats: int, folder: Path) -> pd.DataFrame:
    X, sheet = load_folder(folder)
    results = nested_cv(
        X, sheet.label, methods, sheet.get("patient"), repeats=repeats, progress=False
    )
    for note in results.notes[results.notes.note.str.contains("solver")].itertuples():
        print(folder.name, note.method, note.note)
    return results.summary.assign(cohort=folder.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--methods", default="all")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.cores) as pool:
        summary = pd.concat(
            pool.map(partial(run, options.methods, options.repeats), options.folders)
        )
    for figure in ("auc", "balanced_accuracy", "n_features", "stability"):
        table = summary.pivot_table(figure, "method", "cohort", sort=False)
        print(f"\n{figure}\n")
        print_table(table.assign(mean=table.mean(axis=1)).reset_index())
