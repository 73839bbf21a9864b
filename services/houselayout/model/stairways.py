"""A stair as its steps in plan, and the line along which one walks up it."""

from dataclasses import dataclass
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
    line: list[Point3] = []
    for index, step in enumerate(steps):
        points = [step.centre]
        if 2 <= index < len(steps) - 2 and step.region.area > LANDING_TREADS * median(s.region.area for s in steps):
            flights = [Span(steps[index + 2 * way].centre, steps[index + way].centre) for way in (-1, 1)]
            points = [flight.at(flight.along(step.centre)) for flight in flights]
        line += [(x, y, step.height) for x, y in points]
    return line
