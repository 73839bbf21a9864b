"""The search for nearest neighbours among points that are sorted by their cell."""

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.kernels.compiling import compiled


@compiled("void(f4[:,::1], i8[::1], i8[::1], i8[::1], i8[::1], f4, i8[::1], f4[::1], i4[:,::1], i8, i8)", fastmath=True)
def search(
    points: Floats,
    keys: Ints,
    order: Ints,
    columns: Ints,
    cursors: Ints,
    limit: float,
    near: Ints,
    distances: Floats,
    table: Ints,
    start: int,
    stop: int,
) -> None:
    for i in range(start, stop):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        found = 0
        for column in range(9):
            # The three cells of a column are one run of the sorted keys, and its start only moves on.
            middle, j = keys[i] + columns[column], cursors[column]
            while j < len(keys) and keys[j] < middle - 1:
                j += 1
            cursors[column] = j
            while j < len(keys) and keys[j] <= middle + 1 and found < len(near):
                dx, dy, dz = points[j, 0] - x, points[j, 1] - y, points[j, 2] - z
                squared = dx * dx + dy * dy + dz * dz
                near[found], distances[found] = j, squared
                found += (squared <= limit) & (j != i)
                j += 1
        kept = 0
        for a in range(found):
            nearer = 0
            if found > table.shape[1]:
                for b in range(found):
                    nearer += distances[b] < distances[a]
            if nearer < table.shape[1] and kept < table.shape[1]:
                table[order[i], kept] = order[near[a]]
                kept += 1
