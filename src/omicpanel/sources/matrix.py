"""Read a table of numbers with named rows and columns."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from omicpanel.arrays import Floats
from omicpanel.errors import InputError, listing
from omicpanel.sources.text import Table

_USUAL_MISSING = ["", "NA", "NaN", "nan", "N/A", "#N/A", "null", "NULL"]


@dataclass(frozen=True)
class Matrix:
    """A file's numbers, as columns × rows: samples × features in the usual layout."""

    name: str
    rows: list[str]
    columns: list[str]
    values: Floats
    notes: list[str]

    def transposed(self) -> "Matrix":
        return Matrix(self.name, self.columns, self.rows, self.values.T, self.notes)


@dataclass(frozen=True)
class Layout:
    """Where a table's header is. `header` has a name, maybe empty, for each cell of a row."""

    table: Table
    line: int
    header: list[str]
    ids: int


def read_matrix(path: Path) -> Matrix:
    """The numbers of a table whose first column names its rows."""
    layout = _find_layout(Table.open(path))
    header, notes = layout.header, list[str]()
    wanted = [i for i in range(layout.ids + 1, len(header)) if header[i]]
    try:
        ids, columns = _read_clean(layout, wanted)
    except pa.ArrowInvalid:
        ids, columns, wanted = _read_carefully(layout, wanted, notes)
    del layout
    values = np.empty((len(columns), len(ids)))
    for row in values:
        row[:] = columns.pop(0).to_numpy(zero_copy_only=False)

    if "" in ids:
        named = np.array([bool(name) for name in ids])
        if unnamed := int((~np.isnan(values[:, ~named])).any(axis=0).sum()):
            notes.append(f"{unnamed:,} rows of the matrix have values but no id, and are left out.")
        ids, values = [name for name in ids if name], values[:, named]
    if values.size == 0:
        raise InputError(f"{path} has no numbers under its header.")
    return Matrix(str(path), ids, [header[i] for i in wanted], values, notes)


def _find_layout(table: Table) -> Layout:
    """The header is the first row that is about as full as the fullest; titles above are not."""
    width = table.usual_width()
    rows = {line: row for line, row in table.head.items() if len(row) >= width - 1}
    first = min((next(i for i, cell in enumerate(row) if cell) for row in rows.values()), default=0)
    filled = {line: sum(map(bool, row[first + 1 :])) for line, row in rows.items()}
    if not any(filled.values()):
        raise InputError(
            f"{table.text.name} has no columns of numbers. Separate cells by tabs, commas or "
            "semicolons, with ids in the first column."
        )
    line = next(line for line in rows if 2 * filled[line] > max(filled.values()))
    header = rows[line]
    if len(header) == width - 1:
        trailing = all(not row[-1] for row in rows.values() if len(row) == width)
        # Either each row ends in a separator, or R has left out the name of its row names.
        header = [*header, ""] if trailing else ["", *header]
    body = [row for number, row in rows.items() if number > line]
    # pandas and R write row numbers in front of the ids.
    counted = [row[first] for row in body] in (
        [str(i + offset) for i in range(len(body))] for offset in (0, 1)
    )
    if counted and any(char.isalpha() and char not in "eEnNaA" for char in _second(body, first)):
        first += 1
    return Layout(table, line, header, first)


def _second(body: Iterable[list[str]], first: int) -> str:
    return "".join(row[first + 1] for row in body if len(row) > first + 1)


def _read_columns(
    data: bytes, options: pyarrow.csv.ReadOptions, separator: str, types: dict[int, pa.DataType]
) -> list[pa.ChunkedArray]:
    options.block_size = 2**24
    conversion = pyarrow.csv.ConvertOptions(
        column_types={str(i): kind for i, kind in types.items()},
        include_columns=[str(i) for i in types],
        null_values=_USUAL_MISSING,
    )
    parsing = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in data)
    table = pyarrow.csv.read_csv(pa.BufferReader(data), options, parsing, conversion)
    return list(table.columns)


def _read_clean(layout: Layout, wanted: list[int]) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The quick way, for a file whose rows are even and whose cells are plain numbers."""
    text = layout.table.text
    options = pyarrow.csv.ReadOptions(
        skip_rows=layout.line,
        column_names=[str(i) for i in range(len(layout.header))],
        encoding=text.encoding,
    )
    types = {layout.ids: pa.string()} | dict.fromkeys(wanted, pa.float64())
    ids, *columns = _read_columns(text.data, options, layout.table.separator, types)
    return [name.strip() for name in ids.to_pylist()], columns


def _read_carefully(
    layout: Layout, wanted: list[int], notes: list[str]
) -> tuple[list[str], list[pa.ChunkedArray], list[int]]:
    """The way for all other files. It gives the ids, the numbers and the columns that hold them."""
    from omicpanel.sources.numbers import holds_numbers, parse_numbers, tidy_cells

    table, header, lines = layout.table, layout.header, []
    even = io.StringIO()
    writer = csv.writer(even, delimiter="\t")
    width = max([layout.ids, *wanted]) + 1
    for line, row in table.rows():
        if line <= layout.line or row == header:
            continue
        if len(row) < width and (row[0].startswith(("#", "!")) or len(row) == 1):
            notes.append(f"Line {line} of the matrix is text, not data, and is left out.")
        elif len(row) < width or any(row[len(header) :]):
            raise InputError(
                f"{table.text.name}, line {line}, has {len(row)} cells under a header of "
                f"{len(header)}. The file may be cut short, or a cell may hold the separator."
            )
        else:
            writer.writerow(row[:width])
            lines.append(line)
    if not lines:
        return [], [], []
    options = pyarrow.csv.ReadOptions(column_names=[str(i) for i in range(width)])
    types = dict.fromkeys([layout.ids, *wanted], pa.string())
    ids, *columns = _read_columns(even.getvalue().encode(), options, "\t", types)
    cells = {i: tidy_cells(column) for i, column in zip(wanted, columns, strict=True)}
    numeric = [i for i in wanted if holds_numbers(cells[i])]
    if words := [header[i] for i in sorted(set(wanted) - set(numeric))]:
        notes.append(f"These columns of the matrix hold text, and are left out: {listing(words)}.")

    def locate(column: int, row: int) -> str:
        return f"{table.text.name}, line {lines[row]}, column '{header[numeric[column]]}',"

    numbers = parse_numbers([cells[i] for i in numeric], table.separator, locate)
    return ids.to_pylist(), numbers, numeric
