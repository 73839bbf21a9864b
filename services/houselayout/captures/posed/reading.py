"""Which app wrote a capture, by the files that only it writes."""

import importlib

from houselayout.captures.upload import File, Upload
from houselayout.model.capture import Capture
from houselayout_shared.contracts.errors import CaptureRejected

# The reader's module, the file that marks the format, and another that must be there too.
# A converted capture keeps its source's files, so the tools come after the apps.
FORMATS = (
    ("polycam", r"keyframes/(corrected_)?cameras/[^/]+\.json", ".+"),
    ("stray", r"odometry\.csv", r"rgb\.mp4|camera_matrix\.csv"),
    ("record3d", r"metadata(\.json)?", r"(rgbd|rgb)/\d+\.(jpg|depth)"),
    ("scanner_app", r"frame_\d+\.json", r"(depth|conf)_\d+\.png|info\.json|world_map\.arkit"),
    ("nerfstudio", r"transforms(_train)?\.json", ".+"),
    ("colmap", r"images\.(bin|txt)", r"cameras\.(bin|txt)"),
)


def read(upload: Upload) -> Capture | None:
    for module, marker, companion in FORMATS:
        if (markers := upload.matching(marker)) and upload.matching(companion):
            if module != "colmap":
                _check_one_session(markers)
            upload.used.update(file.name for file in markers)
            capture: Capture = importlib.import_module(f"houselayout.captures.posed.{module}").read(upload, markers)
            return capture
    return None


def _check_one_session(markers: list[File]) -> None:
    sessions = sorted({file.folder.partition("keyframes/")[0].rstrip("/") or "." for file in markers})
    if len(sessions) > 1:
        raise CaptureRejected(
            "several_captures",
            f"{' and '.join(sessions[:2])} are separate recordings, each with an origin of its own. "
            "Send them one at a time, or record the building in one go.",
        )
