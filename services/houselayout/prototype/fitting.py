"""Paper 4.3: trace polygons on the skeleton's planes, optimise their outlines, and close their holes."""

from houselayout.geometry.threads import in_threads
from houselayout.model.parameters import Parameters
from houselayout.model.prototype import Prototype
from houselayout.model.rejections import no_room
from houselayout.model.skeleton import Skeleton, air_margin
from houselayout.prototype.holes import close_holes
from houselayout.prototype.optimisation import optimise
from houselayout.prototype.planes import find_planes
from houselayout.prototype.tracing import trace


def fit_prototype(skeleton: Skeleton, parameters: Parameters) -> Prototype:
    supports, turn = find_planes(skeleton)
    if not {"wall", "floor"} <= {support.kind for support in supports}:
        raise no_room("It has no floor with walls around it")
    polygons = list(in_threads(lambda support: trace(support, skeleton.spacing), supports))
    if parameters.fit_prototype:
        polygons = optimise(polygons, supports, skeleton.air, air_margin(skeleton.noise), parameters)
    if parameters.close_holes:
        polygons = close_holes(polygons, skeleton)
    return Prototype(tuple(polygons), turn)
