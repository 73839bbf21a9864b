"""Votes for a capture whose depth comes from a sensor."""

from collections.abc import Sequence

from houselayout.geometry.arrays import Floats
from houselayout.model.capture import Frame
from houselayout.model.progress import Progress
from houselayout.model.scan import Sightings
from houselayout.model.views import DepthView
from houselayout.reconstruction.learned.engines import load_engines
from houselayout.reconstruction.rgbd.pixels import pinhole_depth


def label_frames(
    frames: Sequence[Frame], views: Sequence[DepthView], up: Floats, progress: Progress
) -> tuple[Sightings, dict[str, str]]:
    """The votes, and the engine's entry for the result."""
    engines, sightings = load_engines(["labels"]), Sightings()
    pictured = {frame.name: frame for frame in frames if frame.has_picture}
    views = [view for view in views if view.camera.name in pictured]
    if engines.labels and views:
        # These bring torch, which this kind of capture does not need otherwise.
        from houselayout.reconstruction.learned.voting import cast_votes, segment
        from houselayout.reconstruction.poses.posed import Shot

        shots = [Shot(pictured[view.camera.name], view.camera) for view in views]
        with engines.attempting("labels"):
            maps = segment(engines.labels, shots, up, progress)
            depths = (pinhole_depth(views[row].read_depth(), views[row].camera.intrinsics)[0] for row in maps)
            sightings = Sightings(votes=cast_votes(shots, maps, depths))
    return sightings, engines.for_result()
