"""A stair as its steps in plan, and the line along which one walks up it."""

from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, median

from houselayout.geometry.regions import Region, region_of, union, without_gaps
from houselayout.geometry.spans import XY, Span
from houselayout_shared.contracts.scene_graph import Point3, Stair

SAME_STEP_M = 0.07  # polygons closer in height than this are parts of one landing
LANDING_TREADS = 2.5  # a landing is larger than this many treads
TREAD_GAP_M = 0.1


@dataclass(frozen=True)
class Step:
    region: Region
    height: float

    @property
    def centre(self) -> XY:
        x, y = self.region.centroid.coords[0]
        return x, y


def steps_of(stair: Stair) -> list[Step]:
    """Going up."""
    found = [Step(region_of(ring), fmean(point[2] for point in ring)) for ring in stair.polygons if len(ring) > 2]
    steps: list[Step] = []
    for step in sorted((step for step in found if step.region.area > 0), key=lambda step: step.height):
        if steps and step.height - steps[-1].height < SAME_STEP_M:
            steps[-1] = Step(union([steps[-1].region, step.region]), step.height)
        else:
            steps.append(step)
    return steps


def covered_by(steps: list[Step]) -> Region:
    return without_gaps(union(step.region for step in steps), TREAD_GAP_M)


def walking_line(steps: list[Step]) -> list[Point3]:
    """Through the middle of each tread, and square round the landings."""
    usual = median([step.region.area for step in steps] or [0.0])
    line: list[Point3] = []
    for is_landing, group in groupby(
        range(len(steps)), lambda index: steps[index].region.area > LANDING_TREADS * usual
    ):
        run = list(group)
        first, last = run[0], run[-1]
        if is_landing and first >= 2 and last < len(steps) - 2:
            for index, way in ((first, -1), (last, 1)):
                flight = Span(steps[index + 2 * way].centre, steps[index + way].centre)
                line.append((*flight.at(flight.along(steps[index].centre)), steps[index].height))
        else:
            line += [(*steps[index].centre, steps[index].height) for index in run]
    return line
