"""The product, its stages and its ablations, each laid out from the same skeleton."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import numpy as np

from houselayout.geometry.regions import pieces, rings
from houselayout.model.parameters import Parameters
from houselayout.model.progress import silent
from houselayout.model.prototype import Polygon
from houselayout.pipeline.handover import load_skeleton
from houselayout.pipeline.lay_out import lay_out
from houselayout.prototype.fitting import fit_prototype

PRODUCT, SKELETON, PROTOTYPE = "product", "skeleton", "prototype"
ABLATIONS = {f"without {switch.name}": {switch.name: False} for switch in fields(Parameters) if switch.default is True}
VARIANTS = [PRODUCT, SKELETON, PROTOTYPE, *ABLATIONS]


def write_variant(variant: str, reconstruction: Path) -> Path:
    """Returns a result folder, with `layout.json` and the cameras."""
    folder, handover = reconstruction / variant.replace(" ", "-"), reconstruction / "skeleton.npz"
    folder.mkdir(exist_ok=True)
    if variant in (SKELETON, PROTOTYPE):
        skeleton, *_ = load_skeleton(handover)
        fitted = variant == PROTOTYPE
        polygons = fit_prototype(skeleton, Parameters(fit_prototype=fitted, close_holes=fitted)).polygons
        layout: dict[str, object] = {kind: [] for kind in ("levels", "doors", "windows", "openings", "stairs")}
        text = json.dumps(
            layout | {"layout_from_capture": skeleton.layout_from_capture.tolist(), "surfaces": _surfaces(polygons)}
        )
    else:
        text = lay_out(handover, silent, Parameters(**ABLATIONS.get(variant, {}))).model_dump_json()
    (folder / "layout.json").write_text(text)
    if (reconstruction / "cameras.json").exists():
        shutil.copy(reconstruction / "cameras.json", folder)
    return folder


def _surfaces(polygons: Iterable[Polygon]) -> list[dict[str, object]]:
    surfaces: list[dict[str, object]] = []
    for polygon in polygons:
        for piece in pieces(polygon.shape):
            outer, *holes = (polygon.plane.lift(np.array(ring)).tolist() for ring in rings(piece))
            surfaces.append({"kind": polygon.kind, "outer": outer, "holes": holes})
    return surfaces
