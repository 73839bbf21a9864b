"""Rows of numbers in text, as scanners, spreadsheets and people write them."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np

from houselayout.captures.damage import Unreadable
from houselayout.captures.upload import File
from houselayout.geometry.arrays import Floats

HEAD_LINES = 200
CHUNK_LINES = 200_000
MIN_NUMBERS = 3  # in a row of data

_SEPARATORS = (";", "\t", "|", None, ",")  # None is any white space; a comma is last since it may be a decimal mark
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    file: File
    separator: str | None
    start: int  # lines before the first row of data
    names: tuple[str, ...]  # of the columns, in lower case; empty without a header
    head: tuple[tuple[str, ...], ...]  # the first rows

    def named(self, names: Sequence[str]) -> tuple[int, ...]:
        if missing := [name for name in names if name not in self.names]:
            raise Unreadable(self.file.name, f"it has no column named {missing[0]}")
        return tuple(self.names.index(name) for name in names)

    def chunks(self, columns: Sequence[int], rows: int | None = None) -> Iterator[Floats]:
        """(n, len(columns)) at a time."""
        with _open(self.file) as stream:
            lines = itertools.islice(stream, self.start, None if rows is None else self.start + rows)
            line_number = self.start + 1
            while chunk := list(itertools.islice(lines, CHUNK_LINES)):
                yield self._parse(chunk, columns, line_number)
                line_number += len(chunk)

    def _parse(self, lines: list[str], columns: Sequence[int], first_line: int) -> Floats:
        dotted = lines if self.separator == "," else "".join(lines).replace(",", ".").split("\n")
        try:
            if any(map(str.strip, lines)):
                return np.loadtxt(dotted, delimiter=self.separator, usecols=columns, quotechar='"', ndmin=2)
        except ValueError:
            pass
        # Counts between scans, repeated headers and empty rows are not data. A row that is nearly data is an error.
        rows = []
        for number, line in enumerate(lines, first_line):
            cells = _cells(line, self.separator)
            wanted = [cells[column] for column in columns if column < len(cells)]
            if len(wanted) == len(columns) and all(map(_NUMBER.fullmatch, wanted)):
                rows.append([float(cell.replace(",", ".")) for cell in wanted])
            elif _count_numbers(wanted) > 1 and not line.lstrip().startswith(("#", "//")):
                raise Unreadable(self.file.name, f"line {number} is cut short or is not numbers: {line.strip()[:80]!r}")
        return np.array(rows).reshape(-1, len(columns))


def read_table(file: File, start: int = 0) -> Table:
    """Finds the separator and the header. The first `start` lines are passed over."""
    with _open(file) as stream:
        lines = list(itertools.islice(stream, start, start + HEAD_LINES))
    split = {separator: [_cells(line, separator) for line in lines] for separator in _SEPARATORS}
    separator = max(split, key=lambda separator: sum(_is_data(cells) for cells in split[separator]))
    rows = split[separator]
    first = next((index for index, cells in enumerate(rows) if _is_data(cells)), None)
    if first is None:
        raise Unreadable(file.name, _why_no_rows(file))
    header = next((cells for cells in rows[:first][::-1] if sum(map(bool, cells)) >= MIN_NUMBERS), ())
    names = [re.sub(r"^\W+|\s*[(\[].*|\W+$", "", name).lower() for name in header]
    if separator is None:
        names = [name for name in names if name]
    return Table(file, separator, start + first, tuple(names), tuple(filter(_is_data, rows)))


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _why_no_rows(file: File) -> str:
    causes = {"empty": "it is empty", "utf-16": "it is UTF-16 text, and UTF-8 is needed"}
    return causes.get(file.kind, "it holds no rows of numbers")


def _open(file: File) -> IO[str]:
    return file.path.open(encoding="utf-8-sig", errors="replace")


def _cells(line: str, separator: str | None) -> tuple[str, ...]:
    quoted = separator and '"' in line
    cells = next(csv.reader([line.strip()], delimiter=separator or " ")) if quoted else line.split(separator)
    return tuple(cell.strip().strip('"') for cell in cells)


def _count_numbers(cells: Sequence[str]) -> int:
    return sum(map(is_number, cells))


def _is_data(cells: Sequence[str]) -> bool:
    numbers = _count_numbers(cells)
    return numbers >= MIN_NUMBERS and 2 * numbers >= sum(map(bool, cells)) and not cells[0].startswith(("#", "//"))
