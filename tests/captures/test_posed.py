import json
import shutil
from functools import partial

import numpy as np
import pytest
from PIL import Image

from houselayout_shared.contracts.errors import CaptureRejected
from tests.support import clouds, recordings
from tests.support.recordings import put
from tests.support.scans import codes, read, room_mesh, room_recording


@pytest.fixture
def recording():
    whole = room_recording()
    return recordings.Recording(whole.images[:12], whole.depths[:12], whole.poses[:12], whole.lens, np.eye(4))


def closest_image(recording, frame):
    return np.argmin([np.abs(frame.read_image(320) - image.astype(int)).mean() for image in recording.images])


def edit_json(path, change):
    document = json.loads(path.read_text())
    change(document)
    put(path, document)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("nerfstudio", recordings.nerfstudio),
        ("nerfstudio", partial(recordings.nerfstudio, depth=None)),
        ("stray", recordings.stray),
        ("stray", partial(recordings.stray, own_intrinsics=False)),
        ("record3d", recordings.r3d),
        ("record3d", recordings.record3d_exr),
        ("polycam", recordings.polycam),
        ("polycam", partial(recordings.polycam, corrected=False)),
        ("3d-scanner-app", recordings.scanner_app),
        ("colmap", recordings.colmap),
        ("colmap", partial(recordings.colmap, binary=False)),
    ],
)
def test_every_format_gives_back_the_recording(name, write, recording, tmp_path):
    capture = read(write(recording, tmp_path / "capture"))
    assert (capture.format, capture.skipped) == (name, ())
    assert (capture.up is None) == (name in ("nerfstudio", "colmap"))
    np.testing.assert_allclose([frame.pose for frame in capture.frames], recording.poses, atol=1e-6)
    for index in (9, 0, 3):
        frame = capture.frames[index]
        assert frame.intrinsics == recording.lens
        assert closest_image(recording, frame) == index
        if frame.read_depth:
            np.testing.assert_allclose(frame.read_depth(), recording.depths[index], atol=1e-5)


def test_stray_video_that_lost_its_first_frame_and_a_depth_map(recording, tmp_path):
    folder = recordings.stray(recording, tmp_path / "capture", lost_frames=1)
    (folder / "depth/000004.png").unlink()
    frames = read(folder).frames
    assert [index for index, frame in enumerate(frames) if not frame.has_picture] == [0]
    assert [index for index, frame in enumerate(frames) if not frame.read_depth] == [4]
    assert closest_image(recording, frames[6]) == 6


def test_stray_without_poses_is_a_video(recording, tmp_path):
    folder = recordings.stray(recording, tmp_path / "capture", own_intrinsics=False)
    rows = [f"{i / 10}, {i:06}" + ", nan" * 7 for i in range(12)]
    put(folder / "odometry.csv", "\n".join(["timestamp, frame, x, y, z, qx, qy, qz, qw", *rows]))
    capture = read(folder)
    assert (capture.frames, [video.frame_count for video in capture.videos]) == ((), [12])


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda path: "./" + path.rpartition(".")[0],
        lambda path: "/home/someone/scans/flat/" + path,
        lambda path: "C:\\Users\\Zoë\\flat\\" + path.replace("/", "\\").upper(),
    ],
)
def test_nerfstudio_paths_as_other_machines_wrote_them(rewrite, recording, tmp_path):
    def change(document):
        for frame in document["frames"]:
            frame |= {field: rewrite(frame[field]) for field in ("file_path", "depth_file_path")}

    edit_json(recordings.nerfstudio(recording, tmp_path / "capture") / "transforms.json", change)
    frames = read(tmp_path / "capture").frames
    assert [frame.name for frame in frames if frame.read_depth] == [f"images/frame_{i}.jpg" for i in range(12)]


def test_nerfstudio_with_intrinsics_in_each_frame_and_a_byte_order_mark(recording, tmp_path):
    file = recordings.nerfstudio(recording, tmp_path / "capture") / "transforms.json"
    edit_json(file, lambda document: document["frames"][2].update(fl_x=1000, w=640, h=480))
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes())
    assert [frame.intrinsics.fx for frame in read(tmp_path / "capture").frames[1:3]] == [recording.lens.fx, 500]


@pytest.mark.parametrize("reference", ["../secret.jpg", "{outside}", "link.jpg"])
def test_a_path_in_a_capture_cannot_reach_outside_it(reference, recording, tmp_path):
    outside = put(tmp_path / "secret.jpg", recording.images[0])
    folder = recordings.nerfstudio(recording, tmp_path / "capture", depth=None)
    (folder / "link.jpg").symlink_to(outside)
    reference = reference.format(outside=outside)
    edit_json(folder / "transforms.json", lambda document: document["frames"][0].update(file_path=reference))
    capture = read(folder)
    assert len(capture.frames) == 11
    assert reference in dict(capture.skipped)


def test_poses_refer_to_the_stored_pixels_whatever_the_exif_says(recording, tmp_path):
    folder = recordings.colmap(recording, tmp_path / "capture")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(recording.images[0]).save(folder / "images/shot 0.jpg", exif=exif)
    assert closest_image(recording, read(folder).frames[0]) == 0


def test_a_frame_with_a_bad_pose_or_depth_map_is_listed(recording, tmp_path):
    folder = recordings.nerfstudio(recording, tmp_path / "capture")
    edit_json(folder / "transforms.json", lambda document: document["frames"][1].update(transform_matrix=[[0] * 4] * 4))
    put(folder / "depth/frame_5.png", (folder / "depth/frame_5.png").read_bytes()[:500])
    capture = read(folder)
    assert set(dict(capture.skipped)) == {"images/frame_1.jpg", "depth/frame_5.png"}
    assert sum(frame.read_depth is not None for frame in capture.frames) == 10
    assert "files_skipped" in codes(capture.notes)


def test_an_app_export_without_depth_uses_its_mesh(recording, tmp_path):
    folder = recordings.scanner_app(recording, tmp_path / "capture")
    for depth in folder.glob("depth_*.png"):
        depth.unlink()
    clouds.obj(room_mesh().points, room_mesh().triangles, folder / "export.obj")
    assert read(folder).format == "obj"


def test_two_recordings_are_not_mixed(recording, tmp_path):
    shutil.copytree(recordings.polycam(recording, tmp_path / "capture/upstairs"), tmp_path / "capture/downstairs")
    with pytest.raises(CaptureRejected, match="downstairs and upstairs are separate recordings"):
        read(tmp_path / "capture")


def test_a_fisheye_lens_is_refused_by_name(recording, tmp_path):
    with pytest.raises(CaptureRejected, match="OPENCV_FISHEYE"):
        read(recordings.nerfstudio(recording, tmp_path / "capture", camera_model="OPENCV_FISHEYE"))
