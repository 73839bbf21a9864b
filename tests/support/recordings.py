"""One RGB-D recording, written as each app or tool documents it. Shares no conversion code with the readers."""

import json
import struct
import zipfile
from dataclasses import dataclass
from fractions import Fraction

import av
import lzfse
import numpy as np
import OpenEXR
from PIL import Image
from scipy.spatial.transform import Rotation

from houselayout.simulation.filming import Film, Shoot
from houselayout.simulation.rendering import pinhole

GL = np.diag([1.0, -1, -1, 1])


@dataclass(frozen=True)
class Recording:
    images: list
    depths: list  # metres, smaller than the images
    poses: np.ndarray  # camera to world, OpenCV axes, Y up
    lens: object  # of the images
    capture_from_truth: np.ndarray

    @property
    def frames(self):
        return list(enumerate(zip(self.images, self.depths, self.poses, strict=True)))


def record(building, faults=None):
    film = Film(building, Shoot(lens=pinhole(160, 120), pace=2), faults)
    images = [np.asarray(Image.fromarray(film.image(i)).resize((320, 240))) for i in range(len(film))]
    depths = [film.sensed_depth(i).round(3).astype(np.float32) for i in range(len(film))]
    return Recording(images, depths, film.reported_poses, film.lens.resized(320, 240), film.capture_from_truth)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, np.ndarray):
        Image.fromarray(content).save(path, compress_level=1, quality=92)
    elif isinstance(content, bytes):
        path.write_bytes(content)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def zipped(folder, path, prefix=""):
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, prefix + file.relative_to(folder).as_posix())
    return path


def write_video(
    path, images, codec="libx264", pixels="yuv420p", milliseconds=None, rotation=0, options=None, tags=None
):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, 30, {"crf": "14", "preset": "ultrafast", "x265-params": "log-level=none"})
        stream.height, stream.width = images[0].shape[:2]
        stream.pix_fmt, stream.time_base = pixels, Fraction(1, 1000)
        stream.codec_context.time_base = stream.time_base
        for name, value in (tags or {}).items():
            setattr(stream.codec_context, name, value)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, "rgb24" if image.dtype == np.uint8 else "rgb48le")
            frame = frame.reformat(format=pixels, dst_colorspace=(tags or {}).get("colorspace"))
            frame.pts, frame.time_base = milliseconds[index] if milliseconds else 100 * index, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def millimetres(depth):
    return (1000 * depth).round().astype(np.uint16)


def guessed(depth, grades):
    """As ARKit gives it: a guess where it measured nothing, marked with the lowest confidence."""
    return np.where(depth > 0, depth, np.float32(1)), np.where(depth > 0, grades[2], grades[0]).astype(np.uint8)


def quaternion(pose):
    return Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()  # x, y, z, w


def nerfstudio(recording, folder, matrix=lambda pose: pose @ GL, depth=millimetres, **extra):
    frames = []
    for i, (image, metres, pose) in recording.frames:
        frames.append({"file_path": f"images/frame_{i}.jpg", "transform_matrix": matrix(pose).tolist()})
        put(folder / frames[-1]["file_path"], image)
        if depth:
            stored = depth(metres)
            frames[-1]["depth_file_path"] = f"depth/frame_{i}.{'png' if stored.dtype == np.uint16 else 'tiff'}"
            put(folder / frames[-1]["depth_file_path"], stored)
    lens = recording.lens
    camera = {"fl_x": lens.fx, "fl_y": lens.fy, "cx": lens.cx, "cy": lens.cy, "w": lens.width, "h": lens.height}
    put(folder / "transforms.json", {"camera_model": "OPENCV", **camera, **extra, "frames": frames})
    return folder


def stray(recording, folder, own_intrinsics=True, lost_frames=0):
    lens = recording.lens
    names = "timestamp, frame, x, y, z, qx, qy, qz, qw"
    rows = [names + ", fx, fy, cx, cy, distortion_center_x, distortion_center_y" * own_intrinsics]
    for i, (_, metres, pose) in recording.frames:
        depth, confidence = guessed(metres, (0, 1, 2))
        put(folder / f"depth/{i:06}.png", millimetres(depth))
        put(folder / f"confidence/{i:06}.png", confidence)
        tail = [lens.fx, lens.fy, lens.cx, lens.cy, "", ""] * own_intrinsics
        rows.append(", ".join(map(str, [500 + i / 10, f"{i:06}", *pose[:3, 3], *quaternion(pose), *tail])))
    put(folder / "odometry.csv", "\n".join(rows) + "\n")
    put(folder / "camera_matrix.csv", f"{lens.fx}, 0.0, {lens.cx}\n0.0, {lens.fy}, {lens.cy}\n0.0, 0.0, 1.0")
    put(folder / "imu.csv", "timestamp, a_x, a_y, a_z, alpha_x, alpha_y, alpha_z\n500, 0, 0, 1, 0, 0, 0\n")
    write_video(folder / "rgb.mp4", recording.images[lost_frames:], "libx265")
    return folder


def _record3d_metadata(recording):
    lens, (height, width) = recording.lens, recording.depths[0].shape
    return {
        "w": lens.width,
        "h": lens.height,
        "dw": width,
        "dh": height,
        "fps": 10,
        "K": [lens.fx, 0, 0, 0, lens.fy, 0, lens.cx, lens.cy, 1],
        "poses": [quaternion(pose @ GL) + pose[:3, 3].tolist() for pose in recording.poses],
    }


def r3d(recording, folder):
    for i, (image, metres, _) in recording.frames:
        depth, confidence = guessed(metres, (0, 1, 2))
        put(folder / f"parts/rgbd/{i}.jpg", image)
        put(folder / f"parts/rgbd/{i}.depth", lzfse.compress(depth.tobytes()))
        put(folder / f"parts/rgbd/{i}.conf", lzfse.compress(confidence.tobytes()))
    put(folder / "parts/metadata", _record3d_metadata(recording))
    return zipped(folder / "parts", folder / "walk.r3d")


def record3d_exr(recording, folder):
    (folder / "depth").mkdir(parents=True)
    for i, (image, metres, _) in recording.frames:
        put(folder / f"rgb/{i}.jpg", image)
        channels = {"R": np.where(metres > 0, metres, np.float32(np.nan))}
        OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels).write(str(folder / f"depth/{i}.exr"))
    lens = recording.lens
    each = [[lens.fx, lens.fy, lens.cx, lens.cy]] * len(recording.poses)
    put(folder / "metadata.json", {**_record3d_metadata(recording), "perFrameIntrinsicCoeffs": each})
    return folder


def polycam(recording, folder, corrected=True):
    def camera(pose):
        rows = {f"t_{row}{column}": (pose @ GL)[row, column] for row in range(3) for column in range(4)}
        return {**{name: getattr(recording.lens, name) for name in ("fx", "fy", "cx", "cy", "width", "height")}, **rows}

    for i, (image, metres, pose) in recording.frames:
        stamp, (depth, confidence) = 999_000_000 + 250_000 * i, guessed(metres, (0, 127, 255))
        put(folder / f"keyframes/depth/{stamp}.png", millimetres(depth))
        put(folder / f"keyframes/confidence/{stamp}.png", confidence)
        put(folder / f"keyframes/images/{stamp}.jpg", image)
        put(folder / f"keyframes/cameras/{stamp}.json", camera(np.eye(4) if corrected else pose))
        if corrected:
            put(folder / f"keyframes/corrected_images/{stamp}.jpg", image)
            put(folder / f"keyframes/corrected_cameras/{stamp}.json", camera(pose))
    put(folder / "thumbnail.jpg", recording.images[0])
    return folder


def scanner_app(recording, folder):
    lens = recording.lens
    projection = np.diag([2 * lens.fx / lens.width, 2 * lens.fy / lens.height, -1, 0]).ravel().tolist()
    for i, (image, metres, pose) in recording.frames:
        depth, confidence = guessed(metres, (0, 1, 2))
        camera = {
            "cameraPoseARFrame": (pose @ GL).ravel().tolist(),
            "intrinsics": [lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1],
            "projectionMatrix": projection,
        }
        put(folder / f"frame_{i:05}.json", camera)
        put(folder / f"depth_{i:05}.png", millimetres(depth))
        put(folder / f"conf_{i:05}.png", confidence)
        if i % 3 == 0:
            put(folder / f"frame_{i:05}.jpg", image)
    return folder


def colmap(recording, folder, binary=True):
    """Ids are not contiguous, and a smaller model comes first."""
    lens, entries = recording.lens, []
    for i, (image, _, pose) in recording.frames:
        put(folder / f"images/shot {i}.jpg", image)
        inverse = np.linalg.inv(pose)
        entries.append((900 - 7 * i, *np.roll(quaternion(inverse), 1), *inverse[:3, 3], 5, f"shot {i}.jpg"))
    for model, images in ((folder / "sparse/0", entries[:3]), (folder / "sparse/1", entries)):
        values = (lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy)
        if binary:
            observation = struct.pack("<Qddq", 1, 3.0, 4.0, -1)
            rows = [struct.pack("<I7dI", *row[:-1]) + row[-1].encode() + b"\0" + observation for row in images]
            put(model / "images.bin", struct.pack("<Q", len(images)) + b"".join(rows))
            put(model / "cameras.bin", struct.pack("<QIiQQ4d", 1, 5, 1, *values))
        else:
            rows = [" ".join(map(str, row)) + "\n" + "3.5 4.5 -1 " * 4 * (row[0] % 2) + "\n" for row in images]
            put(model / "images.txt", "# Image list with two lines of data per image:\n" + "".join(rows))
            put(model / "cameras.txt", "# Camera list\n5 PINHOLE " + " ".join(map(str, values)) + "\n")
    return folder
