"""`omicpanel predict`."""

import sys
from pathlib import Path

import numpy as np

from omicpanel.errors import listing
from omicpanel.names import match_names
from omicpanel.panel import Panel
from omicpanel.sources.matrix import read_matrix
from omicpanel.tsv import write_table


def predict_file(panel_path: Path, matrix_path: Path) -> None:
    panel, matrix = Panel.load(panel_path), read_matrix(matrix_path)
    views = matrix, matrix.transposed()
    matrix = max(views, key=lambda view: len(match_names(panel.features, view.rows, loosely=False)))
    result, samples = panel.predict(matrix.values, matrix.rows), np.array(matrix.columns)

    notes = list(matrix.notes)
    if not panel.features:
        notes.append("The panel is empty, so every sample gets the training set's class prior.")
    for feature, imputed in zip(panel.features, result.imputed.T, strict=True):
        if imputed.any():
            notes.append(f"Imputed {feature} in: {listing(samples[imputed], 20)}.")
    if result.withheld.any():
        notes.append(
            f"Classes and probabilities are withheld for {result.withheld.sum()} of {samples.size} "
            f"samples ({listing(samples[result.withheld])}): their values are all missing, or lie "
            "outside the range that the panel was trained on. Give values in the training matrix's "
            "units; the panel takes logarithms itself if they are needed."
        )
    for note in notes:
        print(note, file=sys.stderr)

    scores = ["score"] if len(panel.classes) == 2 else [f"score_{name}" for name in panel.classes]
    header = ["sample", "predicted", *(f"p_{name}" for name in panel.classes), *scores]
    numbers = np.hstack([result.probabilities, result.scores]).T.tolist()
    write_table(sys.stdout, header, zip(matrix.columns, result.predicted, *numbers, strict=True))
