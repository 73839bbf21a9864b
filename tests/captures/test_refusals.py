"""Bad input is rejected with the file and the cause, and input past a limit before the work that it would cause."""

import gzip
import io
import pickle
import struct
import tarfile
import zipfile
import zlib

import numpy as np
import pytest

from houselayout.captures import limits
from houselayout_shared.contracts.errors import CaptureRejected
from tests.support import clouds, recordings
from tests.support.recordings import put, write_video, zipped
from tests.support.scans import read, room_mesh, room_recording, scan_of

POINTS = np.random.default_rng(0).uniform(0, 5, (20_000, 3))


def rejection(path):
    with pytest.raises(CaptureRejected) as caught:
        read(path)
    return pickle.loads(pickle.dumps(caught.value))  # as it would cross from a child process


def in_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.xyz", "1 2 3\n" * 1000)
    return path


def in_tar(path):
    with tarfile.open(path, "w:gz") as archive:
        archive.add(clouds.ply(POINTS, path.with_name("a.ply")), "a.ply")
    return path


WRITERS = {
    "a.ply": lambda path: clouds.ply(POINTS, path),
    "text.ply": lambda path: clouds.ply(POINTS, path, "ascii"),
    "mesh.ply": lambda path: clouds.ply(room_mesh().points[:3], path, faces=[(0, 1, 2)] * 500),
    "a.pcd": lambda path: clouds.pcd(POINTS, path),
    "packed.pcd": lambda path: clouds.pcd(POINTS, path, "binary_compressed"),
    "a.las": lambda path: clouds.las(POINTS, path),
    "a.laz": lambda path: clouds.las(POINTS, path),
    "a.e57": lambda path: clouds.e57([(POINTS, None)], path),
    "a.glb": lambda path: clouds.glb(POINTS, np.arange(600).reshape(-1, 3), path),
    "a.jpg": lambda path: put(path, room_recording().images[0]),
    "a.mp4": lambda path: write_video(path, room_recording().images[:20]),
    "streamable.mp4": lambda path: write_video(path, room_recording().images[:20], options={"movflags": "faststart"}),
    "a.zip": in_zip,
    "a.tar.gz": in_tar,
}
DAMAGE = {
    "cut in half": lambda data: data[: len(data) // 2],
    "cut in its header": lambda data: data[:40],
    "empty": lambda data: b"",
    "a web page": lambda data: b"<html><body>404 Not Found</body></html>",
    "noise": lambda data: np.random.default_rng(1).bytes(5000),
}


@pytest.mark.parametrize("name", WRITERS)
def test_cut_empty_and_mislabelled_files(name, tmp_path):
    path = WRITERS[name](tmp_path / name)
    whole = path.read_bytes()
    for damage, apply in DAMAGE.items():
        error = rejection(put(path, apply(whole)))
        assert (error.code, name in error.message, path.exists()) == ("unreadable", True, True), damage


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (recordings.nerfstudio, "transforms.json"),
        (recordings.colmap, "sparse/1/images.bin"),
        (recordings.record3d_exr, "metadata.json"),
        (recordings.stray, "rgb.mp4"),
    ],
)
def test_a_cut_index_file_is_named(write, name, tmp_path):
    file = write(room_recording(), tmp_path / "capture") / name
    put(file, file.read_bytes()[:300])
    assert rejection(tmp_path / "capture").message.startswith(f"{name} cannot be read")


def test_one_compressed_file_is_held_to_the_limits(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    assert rejection(put(tmp_path / "a.xyz.gz", gzip.compress(b"1 2 3\n" * 100_000))).code == "too_large"


def test_an_empty_folder(tmp_path):
    assert "It is empty" in rejection(tmp_path).message


def test_thirty_blank_photos(tmp_path):
    for number in range(30):
        put(tmp_path / f"{number}.jpg", np.random.default_rng(number).normal(128, 3, (240, 320, 3)).astype(np.uint8))
    error = rejection(tmp_path)
    assert (error.code, "0.jpg" in error.message) == ("blank_pictures", True)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (POINTS, "scattered"),
        (np.random.default_rng(0).normal(size=(50_000, 3)), "scattered"),
        (POINTS[:50], "only 50 points"),
        (np.ones((5000, 3)), "one place"),
        (POINTS * [1, 0, 0], "no room"),
        (POINTS * [1, 1, 0], "no room"),
    ],
)
def test_a_cloud_that_is_no_building(points, cause, tmp_path):
    with pytest.raises(CaptureRejected, match=cause):
        scan_of(read(clouds.ply(points, tmp_path / "a.ply")))


def test_too_many_pixels(tmp_path):
    png = bytearray(put(tmp_path / "a.png", np.zeros((2, 2, 3), np.uint8)).read_bytes())
    png[16:24] = struct.pack(">II", 50_000, 50_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    assert rejection(put(tmp_path / "a.png", bytes(png))).code == "too_large"


def test_too_many_points(tmp_path):
    path = clouds.ply(POINTS[:5], tmp_path / "a.ply")
    assert rejection(put(path, path.read_bytes().replace(b"vertex 5", b"vertex 5000000000"))).code == "too_large"


def test_too_many_files(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 3)
    for number in range(4):
        put(tmp_path / f"capture/{number}", "text")
    assert rejection(tmp_path / "capture").code == "too_large"
    assert rejection(zipped(tmp_path / "capture", tmp_path / "a.zip")).code == "too_large"


def test_an_archive_that_expands_too_far_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.ply", bytes(8 << 20))
    assert rejection(tmp_path / "a.zip").code == "too_large"
    assert not [file for file in (tmp_path / "unpacked").rglob("*") if file.is_file()]


def test_names_and_links_in_an_archive_stay_inside_it(tmp_path):
    (tmp_path / "job").mkdir()
    with tarfile.open(tmp_path / "job/a.tar", "w") as archive:
        for shift, name in enumerate(("../../../escaped.ply", str(tmp_path / "absolute.ply"))):
            data = clouds.ply(POINTS + shift, tmp_path / "outside.ply").read_bytes()
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        link = tarfile.TarInfo("link.ply")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "outside.ply")
        archive.addfile(link)
    capture = read(tmp_path / "job/a.tar")
    assert (len(capture.geometry.points), list(dict(capture.skipped))) == (2 * len(POINTS), ["link.ply"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["job", "outside.ply"]
    assert sorted(path.name for path in (tmp_path / "job").iterdir()) == ["a.tar", "unpacked"]
