"""LAS and LAZ."""

from collections.abc import Iterator

import laspy
import numpy as np

from houselayout.captures.clouds.gathering import CHUNK_POINTS, Chunk, check_complete, check_count
from houselayout.captures.upload import File


def read_las(file: File) -> Iterator[Chunk]:
    only_positions = laspy.DecompressionSelection.base().decompress_z()
    with laspy.open(file.path, read_evlrs=False, decompression_selection=only_positions) as reader:
        header = reader.header
        check_count(file, header.point_count)
        if not header.are_points_compressed:
            check_complete(
                file, (file.size - header.offset_to_point_data) // header.point_format.size, header.point_count
            )
        for records in reader.chunk_iterator(CHUNK_POINTS):
            yield Chunk(np.stack([records.x, records.y, records.z], axis=1))
