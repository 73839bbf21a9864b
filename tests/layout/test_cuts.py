from itertools import product

import numpy as np
import pytest
import shapely

from houselayout.geometry.crossings import SegmentIndex
from houselayout.geometry.cuts import minimum_cut
from houselayout.geometry.planes import Plane
from houselayout.geometry.raster import Raster


@pytest.mark.parametrize("seed", range(10))
def test_the_cut_is_the_best_of_all_choices(seed):
    rng = np.random.default_rng(seed)
    gain, (first, second), cost = rng.normal(size=8), rng.integers(0, 8, (2, 20)), rng.random(20)

    def worth(chosen):
        return gain[chosen].sum() - cost[chosen[first] & ~chosen[second]].sum()

    best = max(worth(np.array(chosen)) for chosen in product([False, True], repeat=8))
    assert worth(minimum_cut(gain, first, second, cost)) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_the_crossings_that_a_full_search_does(seed):
    rng = np.random.default_rng(seed)
    origins = rng.uniform(-5, 5, (5000, 3))
    ends, plane = origins + rng.normal(size=origins.shape), Plane.through(np.zeros(3), rng.normal(size=3))
    start, end = plane.distance(origins), plane.distance(ends)
    flat = plane.flatten(origins + (ends - origins) * (start / (start - end))[:, None])
    expected = (start * end < 0) & (np.minimum(abs(start), abs(end)) > 0.1) & (np.abs(flat) < 2).all(axis=1)
    found = SegmentIndex(origins, ends).crossings(plane, np.full(2, -2.0), np.full(2, 2.0), 0.1)
    assert sorted(found.segments) == list(np.flatnonzero(expected))
    assert expected.any()


@pytest.mark.parametrize("seed", range(5))
def test_a_raster_fills_the_cells_whose_centres_lie_inside(seed):
    rng = np.random.default_rng(seed)
    blobs = shapely.union_all(shapely.buffer(shapely.points(rng.uniform(-1, 5, (40, 2))), 0.45, quad_segs=2))
    shape = shapely.GeometryCollection([blobs ^ shapely.box(1, 1, 3, 3), shapely.LineString([(0, 0), (4, 4)])])
    raster = Raster.around(np.array([[0.0, 0.0], [4.0, 3.0]]), 0.07)
    centres = raster.positions(np.arange(np.prod(raster.shape)))
    assert raster.cells_in(shape).tolist() == np.flatnonzero(shapely.contains_xy(shape.geoms[0], *centres.T)).tolist()
    assert not raster.fill(shapely.Polygon()).any()
