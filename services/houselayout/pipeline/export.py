"""Writes every result file that follows from the scene graph alone."""

from pathlib import Path

from houselayout.exports.gltf import layout_glb
from houselayout.model.interior import Interior
from houselayout_shared.contracts.scene_graph import SceneGraph


def export(graph: SceneGraph, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    interior = Interior(graph)
    (out / "layout.json").write_bytes(graph.model_dump_json().encode())
    (out / "layout.glb").write_bytes(layout_glb(interior))
    from houselayout.exports.deliverables import deliverables  # its libraries load only once the model is on disk

    for name, content in deliverables(interior):
        (out / name).write_bytes(content)


def warm_up() -> None:
    """Loads the writers' libraries, for a worker that must answer its first correction quickly."""
    import houselayout.exports.deliverables  # noqa: F401
