"""The layout job: a skeleton becomes a prototype, and the prototype a scene graph."""

from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

from houselayout.layout.building import find_building
from houselayout.layout.scene_graph import describe
from houselayout.layout.site import Site
from houselayout.model.parameters import Parameters
from houselayout.model.progress import Progress
from houselayout.pipeline.handover import load_skeleton
from houselayout.prototype.fitting import fit_prototype
from houselayout_shared.contracts.scene_graph import Provenance, SceneGraph

DEFAULTS = Parameters()


def lay_out(skeleton_file: Path, progress: Progress, parameters: Parameters = DEFAULTS) -> SceneGraph:
    start = perf_counter()
    skeleton, seconds, options = load_skeleton(skeleton_file)

    progress("prototype", 0.0)
    site = Site(skeleton, fit_prototype(skeleton, parameters))
    fitted = perf_counter()

    progress("scene graph", 0.5)
    building = find_building(site, parameters)

    provenance = Provenance(
        version=version("houselayout"),
        parameters=options.model_dump(exclude_none=True) | asdict(parameters),
        engines=skeleton.engines,
        seconds=seconds | {"prototype": round(fitted - start, 2), "scene_graph": round(perf_counter() - fitted, 2)},
    )
    return describe(site, building, provenance)
