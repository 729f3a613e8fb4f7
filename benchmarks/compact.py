"""`compact` beside the lasso and the one-standard-error lasso, by 5 × 5 nested CV."""

import argparse
import time
from pathlib import Path

import pandas as pd

from common import load_folder, print_table
from omicpanel import nested_cv

ENTRANTS = {
    "compact": ("compact", {}),
    "lasso": ("lasso", {}),
    "lasso, 1 SE": ("lasso", {"rule": "one_se"}),
}


def run(folder: Path, seed: int) -> list[dict]:
    X, sheet = load_folder(folder)
    figure = "auc" if sheet.label.nunique() == 2 else "balanced_accuracy"
    rows = []
    for name, (method, tuning) in ENTRANTS.items():
        options = {
            "subjects": sheet.get("patient"),
            "tuning": tuning,
            "seed": seed,
            "progress": False,
        }
        nested_cv(X, sheet.label, [method], repeats=1, outer_folds=2, **options)
        start = time.process_time()
        summary = nested_cv(X, sheet.label, [method], **options).summary.iloc[0]
        figures = {"score": summary[figure]} | summary[["n_features", "stability"]].to_dict()
        rows.append({"figure": figure, "cohort": folder.name, "method": name} | figures)
        rows[-1]["seconds"] = time.process_time() - start
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    runs = (row for path in options.folders for seed in options.seeds for row in run(path, seed))
    for figure, table in pd.DataFrame(runs).groupby("figure"):
        table = table.drop(columns="figure").groupby(["cohort", "method"], sort=False).mean()
        print(f"\nscore is {figure}\n")
        print_table(table.reset_index())
        print()
        print_table(table.groupby("method", sort=False).mean().reset_index())
