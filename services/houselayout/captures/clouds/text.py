"""XYZ, PTS, CSV and other text with a point on each line."""

from collections.abc import Iterator

from houselayout.captures.clouds.gathering import Chunk, check_count
from houselayout.captures.damage import Unreadable
from houselayout.captures.tables import Table, is_number, read_table
from houselayout.captures.upload import File

_AXIS_NAMES = (
    ("x", "y", "z"),
    ("easting", "northing", "elevation"),
    ("easting", "northing", "height"),
    ("e", "n", "z"),
)


def read_text(file: File) -> Iterator[Chunk]:
    if file.suffix == ".ptx":
        raise Unreadable(file.name, "PTX is not supported, and E57 is needed in its place")
    table = read_table(file)
    found = 0
    for points in table.chunks(_axes(table)):
        found += len(points)
        check_count(file, found)
        yield Chunk(points)


def _axes(table: Table) -> tuple[int, ...]:
    """By their names, or else the first three columns of numbers that do not merely count the rows."""
    for names in _AXIS_NAMES:
        if set(names) <= set(table.names):
            return table.named(names)
    columns = {index: cells for index, cells in enumerate(zip(*table.head, strict=False)) if all(map(is_number, cells))}
    numeric = list(columns)
    if len(numeric) > 3 and _is_index(columns[numeric[0]]) and not _is_whole(columns[numeric[1]]):
        numeric.pop(0)
    if len(numeric) < 3:
        odd = next((cell for row in table.head for cell in row if not is_number(cell)), "")[:40]
        raise Unreadable(table.file.name, f"it has no three columns of plain numbers for x, y and z, but {odd!r}")
    return tuple(numeric[:3])


def _is_whole(cells: tuple[str, ...]) -> bool:
    return all(cell.lstrip("+-").isdecimal() for cell in cells)


def _is_index(cells: tuple[str, ...]) -> bool:
    return _is_whole(cells) and len(set(cells)) == len(cells)
