"""Join a matrix and a sample sheet into a cohort."""

from dataclasses import replace
from pathlib import Path

from omicpanel.cohort import Cohort, build_cohort
from omicpanel.errors import InputError, listing
from omicpanel.names import match_names, repeated
from omicpanel.preprocessing.subjects import find_subject_column
from omicpanel.settings import Settings, Source
from omicpanel.sources.matrix import Matrix, read_matrix
from omicpanel.sources.sheet import Sheet, read_sheet


def read_cohort(source: Source, settings: Settings) -> Cohort:
    """The labelled samples that both files hold, in the order of the matrix."""
    sheet = read_sheet(Path(source.samples), source.label)
    label = sheet.find(source.label)
    named = None if source.subject.lower() in {"auto", "none"} else sheet.find(source.subject)
    matrix, id_column = _orient(read_matrix(Path(source.matrix)), sheet, label)
    ids, notes = sheet.columns[id_column], list(matrix.notes)
    rows = match_names(matrix.columns, ids, loosely=True)
    for name, names, used in (
        (matrix.name, matrix.columns, {matrix.columns[i] for i in rows}),
        (sheet.name, ids, {ids[row] for row in rows.values()}),
    ):
        if twice := [sample for sample in repeated(names) if sample in used]:
            raise InputError(
                f"{name} has the same sample id more than once: {listing(twice)}. "
                "Give each sample an id of its own."
            )

    matched = set(rows.values())
    unlabelled = [i for i in sorted(rows) if not sheet.columns[label][rows[i]]]
    for why, left_out in (
        ("not in the sample sheet", [s for i, s in enumerate(matrix.columns) if i not in rows]),
        ("not in the matrix", [s or "(no id)" for row, s in enumerate(ids) if row not in matched]),
        ("without a label", [matrix.columns[i] for i in unlabelled]),
    ):
        if left_out:
            notes.append(f"Samples left out, {why} ({len(left_out)}): {listing(left_out, 100)}.")
    kept = sorted(set(rows) - set(unlabelled))
    sheet = sheet.take([rows[i] for i in kept])

    subject = named
    if source.subject.lower() == "auto":
        subject = find_subject_column(sheet.header, sheet.columns, label, notes)
    cohort = build_cohort(
        matrix.values if len(kept) == len(matrix.columns) else matrix.values[kept],
        (([matrix.columns[i] for i in kept]), matrix.rows),
        sheet.columns[label],
        None if subject is None else sheet.columns[subject],
        settings,
    )
    if subject is not None:
        notes.append(_subject_note(sheet.header[subject], cohort, asked=named is not None))
    return replace(cohort, notes=notes + cohort.notes)


def _orient(matrix: Matrix, sheet: Sheet, label: int) -> tuple[Matrix, int]:
    """The matrix with samples as its columns, and the column of the sheet that names them."""
    others = [i for i in range(len(sheet.columns)) if i != label]
    options = []
    for turned, view in enumerate((matrix, matrix.transposed())):
        for i in others:
            ids = list(dict.fromkeys(filter(None, sheet.columns[i])))
            found = len(match_names(ids, view.columns, loosely=True))
            plain = "sample" in sheet.header[i].casefold()
            # Row numbers match by accident, so a column of real names goes before them.
            worded = not all(name.isdigit() for name in ids)
            options.append(((found > len(ids) / 2 and worded, found, plain, -turned, -i), view, i))
        if max(score for score, _, _ in options)[:2] == (True, len(matrix.columns)):
            break
    score, view, column = max(options, key=lambda option: option[0])
    if score[1] == 0:
        raise InputError(
            f"No sample id is in both files. {matrix.name} has the columns "
            f"{listing(matrix.columns, 3)}; {sheet.name} begins with "
            f"{listing(sheet.columns[others[0]], 3)}."
        )
    return view, column


def _subject_note(column: str, cohort: Cohort, *, asked: bool) -> str:
    count = int(cohort.subjects.max()) + 1
    if count == len(cohort.samples):
        return (
            f"Warning: no subject repeats in the column '{column}'. If some samples share a "
            "subject, give them the same id there, or the performance will be overstated."
        )
    way_out = "" if asked else " The column was found by its name; subject 'none' turns this off."
    return (
        f"The column '{column}' names {count} subjects. A subject's samples stay on one side of "
        f"every fold.{way_out}"
    )
