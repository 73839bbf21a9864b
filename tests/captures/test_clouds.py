import bz2
import gzip
import lzma
import struct
import tarfile
from functools import partial

import numpy as np
import pytest

from houselayout.captures.clouds import gathering
from houselayout_shared.contracts.errors import CaptureRejected
from tests.support import clouds
from tests.support.recordings import put, write_video, zipped
from tests.support.scans import codes, read, room_recording

POINTS = np.random.default_rng(0).uniform(-9, 9, (300, 3)).round(3)
SQUARE_AND_TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]]), [(0, 1, 2, 3), (0, 1, 4)]


def rows(separator=" ", before="", after="", decimal="."):
    return "".join(
        before.format(i) + separator.join(str(v).replace(".", decimal) for v in p) + after + "\n"
        for i, p in enumerate(POINTS)
    )


def area(geometry):
    a, b, c = geometry.points[geometry.triangles].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(
    ("name", "write"),
    [
        *(("a.ply", partial(clouds.ply, encoding=e)) for e in ("ascii", "binary_little_endian", "binary_big_endian")),
        *(("a.pcd", partial(clouds.pcd, encoding=e)) for e in ("ascii", "binary", "binary_compressed")),
        ("a.las", clouds.las),
        ("a.laz", partial(clouds.las, point_format=7)),
        ("a.obj", lambda points, path: clouds.obj(points, [], path)),
        ("a ply by its content.las", clouds.ply),
    ],
)
def test_every_encoding_gives_back_the_points(name, write, tmp_path):
    geometry = read(write(POINTS, tmp_path / name)).geometry
    np.testing.assert_allclose(geometry.points, POINTS, atol=1e-4)
    assert geometry.triangles is None


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(rows().replace("\n", "\r\n"), id="CRLF"),
        pytest.param(rows().replace("\n", "\r"), id="CR"),
        pytest.param("\ufeff" + rows(","), id="byte-order mark"),
        pytest.param("//X,Y,Z,R,G,B\n300\n" + rows(",", after=",1,2,3"), id="CloudCompare"),
        pytest.param("300\n" + rows(after=" -512 1 2 3") + "0\n", id="PTS"),
        pytest.param(rows(", ", after=", "), id="comma and space"),
        pytest.param(rows("\t"), id="tabs"),
        pytest.param("Flat 3, scanned 2 May\n\nX;Y;Z\n" + rows(";", decimal=",") + ";;\n", id="spreadsheet"),
        pytest.param(rows(" ", decimal=","), id="decimal commas"),
        pytest.param('"t","X (m)","Y (m)","Z (m)"\n' + rows('","', '"0.5","', '"'), id="quoted, with x second"),
        pytest.param(rows(",", "{},"), id="numbered rows"),
        pytest.param(rows(",", "P{},", ",wall"), id="named rows"),
        pytest.param("# x y z\n" + rows("   ", "  ").replace("\n", "\n\n"), id="padding and blank lines"),
    ],
)
def test_text_as_people_save_it(text, tmp_path):
    np.testing.assert_array_equal(read(put(tmp_path / "scan.txt", text.encode())).geometry.points, POINTS)


@pytest.mark.parametrize("last", ["1.5,2.", '"1,202.5",3,4', "n/a,3,4"])
def test_a_broken_or_ambiguous_row_is_named(last, tmp_path):
    with pytest.raises(CaptureRejected, match="line 301"):
        read(put(tmp_path / "scan.xyz", rows(",") + last))


def test_a_sensor_log_beside_a_video_is_no_cloud(tmp_path):
    put(tmp_path / "walk/gyroscope.csv", rows(",") * 20)
    write_video(tmp_path / "walk/walk.mp4", room_recording().images[:6])
    assert read(tmp_path / "walk").format == "video"


@pytest.mark.parametrize("name", ["a.ply", "a.obj"])
@pytest.mark.parametrize("save", [lambda b: b, lambda b: b"\xef\xbb\xbf" + b.replace(b"\n", b"\r\n")])
def test_text_meshes_with_squares_among_their_triangles(name, save, tmp_path):
    points, faces = SQUARE_AND_TRIANGLE
    path = tmp_path / name
    clouds.obj(points, faces, path) if name == "a.obj" else clouds.ply(points, path, "ascii", faces)
    assert area(read(put(path, save(path.read_bytes()))).geometry) == pytest.approx(1.5)


def test_binary_ply_with_polygons_of_mixed_sizes(tmp_path):
    points, faces = SQUARE_AND_TRIANGLE
    path = clouds.ply(points, tmp_path / "a.ply", "binary_big_endian", [faces[1]] * 9 + faces * 3)
    assert area(read(path).geometry) == pytest.approx(9)


def test_a_textured_ply_mesh(tmp_path):
    header = (
        "ply\nformat binary_little_endian 1.0\ncomment TextureFile ../texture.png\nelement vertex 5\n"
        "property float x\nproperty float y\nproperty float z\nelement face 2\nproperty uchar flags\n"
        "property list uchar uint vertex_indices\nproperty list uchar float texcoord\nend_header\n"
    )
    faces = b"".join(struct.pack("<BB3IB6f", 1, 3, 0, 1, last, 6, *[0.5] * 6) for last in (2, 4))
    path = put(tmp_path / "a.ply", header.encode() + SQUARE_AND_TRIANGLE[0].astype("<f4").tobytes() + faces)
    assert area(read(path).geometry) == pytest.approx(1)


def test_e57_scans_are_placed_by_their_poses(tmp_path):
    stations = np.array([[1.0, 2, 3], [4, 5, 6]])
    geometry = read(clouds.e57([(POINTS[:100], stations[0]), (POINTS[100:], stations[1])], tmp_path / "a.e57")).geometry
    np.testing.assert_allclose(geometry.points, POINTS, atol=1e-4)
    np.testing.assert_allclose(geometry.viewpoints[geometry.seen_from], np.repeat(stations, [100, 200], axis=0))


def test_tiles_are_merged_and_other_exports_listed(tmp_path):
    folder = tmp_path / "scan"
    folder.mkdir()
    clouds.las(POINTS[:100], folder / "1.laz"), clouds.las(POINTS[100:], folder / "2.laz")
    clouds.ply(POINTS, folder / "all.ply")
    capture = read(folder)
    np.testing.assert_allclose(capture.geometry.points, POINTS, atol=1e-4)
    assert (list(dict(capture.skipped)), codes(capture.notes)) == (["all.ply"], {"files_merged", "files_skipped"})


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:xz"])
def test_a_zip_inside_a_tar(mode, tmp_path):
    (tmp_path / "scan").mkdir()
    clouds.ply(POINTS, tmp_path / "scan/a.ply")
    with tarfile.open(tmp_path / "upload", mode) as archive:
        archive.add(zipped(tmp_path / "scan", tmp_path / "scan.zip"), "job 7/scan.zip")
    np.testing.assert_array_equal(read(tmp_path / "upload").geometry.points, POINTS)


@pytest.mark.parametrize("codec", [gzip, bz2, lzma])
def test_one_compressed_file(codec, tmp_path):
    capture = read(put(tmp_path / "scan.xyz.gz", codec.compress(rows().encode())))
    np.testing.assert_allclose(capture.geometry.points, POINTS)


def test_an_earlier_result_is_not_read_in_place_of_the_capture(tmp_path):
    put(tmp_path / "site/out/layout.json", "{}")
    clouds.glb(POINTS * 2, np.arange(300).reshape(-1, 3), tmp_path / "site/out/layout.glb")
    clouds.ply(POINTS * 3, tmp_path / "site/out/mesh.ply")
    clouds.ply(POINTS, tmp_path / "site/scan.ply")
    capture = read(tmp_path / "site")
    np.testing.assert_array_equal(capture.geometry.points, POINTS)
    assert "earlier run" in dict(capture.skipped)["out/layout.glb"]


def test_a_second_copy_of_a_scan_is_skipped(tmp_path):
    (tmp_path / "site").mkdir()
    for name in ("a.ply", "b.ply"):
        clouds.ply(POINTS, tmp_path / "site" / name)
    capture = read(tmp_path / "site")
    assert (len(capture.geometry.points), capture.skipped) == (len(POINTS), (("b.ply", "the same as a.ply"),))


def test_a_cloud_beyond_memory_is_thinned_evenly(monkeypatch):
    monkeypatch.setattr(gathering, "MAX_KEPT_POINTS", 5000)
    rng = np.random.default_rng(0)
    dense, sparse = rng.random((90_000, 3)) * [5, 10, 0], rng.random((15_000, 3)) * [5, 10, 0] + [5, 0, 0]
    points = gathering.gather(gathering.Chunk(part) for part in np.split(np.vstack([dense, sparse]), 35)).points
    assert 2000 < len(points) <= 5000
    assert 0.4 < (points[:, 0] > 5).mean() < 0.6
