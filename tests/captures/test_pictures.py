"""Photos and videos, however they were saved, give the same upright pixels, and so the same layout."""

import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageFilter

from houselayout.captures.quality import fault_of
from tests.support.recordings import put, write_video, zipped
from tests.support.scans import read, room_recording

pillow_heif.register_heif_opener()

# How a camera stores the pixels for which it writes each EXIF orientation.
STORED = {
    0: lambda a: a,
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.transpose(1, 0, 2),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).transpose(1, 0, 2),
    8: lambda a: np.rot90(a, -1),
}


@pytest.fixture
def images():
    return room_recording().images[:24:4]


def assert_shows(pixels, image, levels=4):
    assert pixels.shape == image.shape
    assert np.abs(pixels.astype(int) - image).mean() < levels


def save(image, path, orientation=1, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.ascontiguousarray(STORED[orientation](image))).save(path, exif=exif.tobytes(), **options)
    return path


@pytest.mark.parametrize(
    ("suffix", "orientation"),
    [("jpg", turn) for turn in STORED] + [(kind, turn) for kind in ("png", "heic", "webp", "tiff") for turn in (1, 6)],
)
def test_every_photo_format_and_exif_rotation(suffix, orientation, images, tmp_path):
    (frame,) = read(save(images[0], tmp_path / f"photo.{suffix}", orientation)).frames
    assert frame.size == (320, 240)
    assert_shows(frame.read_image(4000), images[0])
    assert frame.read_image(80).shape == (60, 80, 3)


def test_mixed_sizes_cameras_extensions_and_names(images, tmp_path):
    names = ["IMG 2.JPG", "IMG 10.jpeg", "salle à manger.v2.png", "really a png.jpg", "no extension"]
    kinds = ["JPEG", "JPEG", "PNG", "PNG", "WEBP"]
    for name, kind, image in zip(names, kinds, [images[0][::2, ::2], *images[1:5]], strict=True):
        save(image, tmp_path / "photos" / name, format=kind)
    frames = read(tmp_path / "photos").frames
    assert [frame.name for frame in frames] == [names[index] for index in (0, 1, 4, 3, 2)]
    assert len({frame.camera for frame in frames}) == 2
    assert_shows(frames[-1].read_image(320), images[2])


def test_the_focal_length_comes_from_exif(images, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0xA405] = 26
    Image.fromarray(images[0]).save(tmp_path / "photo.jpg", exif=exif)
    assert read(tmp_path / "photo.jpg").frames[0].focal_hint == pytest.approx(0.751, abs=0.001)


def test_system_files_and_a_wrapping_folder(images, tmp_path):
    for name in ("a.jpg", "._a.jpg", "__MACOSX/._a.jpg", ".DS_Store", "Thumbs.db"):
        save(images[0], tmp_path / "photos" / name, format="JPEG")
    capture = read(zipped(tmp_path / "photos", tmp_path / "photos.zip", "Flat 3/"))
    assert [frame.name for frame in capture.frames] == ["Flat 3/a.jpg"]
    assert (len(capture.skipped), capture.notes) == (4, ())


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic", "webp", "tiff"])
def test_one_cut_photo_is_skipped_and_listed(suffix, images, tmp_path):
    save(images[0], tmp_path / "photos/good.jpg")
    bad = save(images[1], tmp_path / f"photos/bad.{suffix}")
    bad.write_bytes(bad.read_bytes()[: bad.stat().st_size * 3 // 4])
    capture = read(tmp_path / "photos")
    assert [frame.name for frame in capture.frames] == ["good.jpg"]
    assert f"bad.{suffix}: it is" in capture.notes[0].message


def test_motion_photos_and_live_photos_are_photos(images, tmp_path):
    clip = write_video(tmp_path / "photos/live.mov", images)
    save(images[0], tmp_path / "photos/live.jpg")
    motion = save(images[1], tmp_path / "photos/motion.jpg")
    motion.write_bytes(motion.read_bytes() + clip.read_bytes())
    capture = read(tmp_path / "photos")
    assert (len(capture.frames), capture.videos, list(dict(capture.skipped))) == (2, (), ["live.mov"])


def test_over_two_thousand_photos(images, tmp_path):
    small = io.BytesIO()
    Image.fromarray(images[0][::4, ::4]).save(small, "JPEG")
    for number in range(2100):
        put(tmp_path / f"photos/{number}.jpg", small.getvalue())
    frames = read(zipped(tmp_path / "photos", tmp_path / "photos.zip")).frames
    assert [frame.name for frame in frames] == [f"{number}.jpg" for number in range(2100)]


@pytest.mark.parametrize(
    ("name", "codec", "rotation"),
    [("a.mp4", "libx264", 0), ("a.MOV", "libx265", -90), ("a.mp4", "libx264", 90), ("a.mp4", "libx265", 180)],
)
def test_rotated_video_at_a_variable_rate(name, codec, rotation, images, tmp_path):
    milliseconds = [40, 73, 240, 260, 900, 933]
    stored = [np.ascontiguousarray(np.rot90(image, -rotation // 90)) for image in images]
    (video,) = read(write_video(tmp_path / name, stored, codec, milliseconds=milliseconds, rotation=rotation)).videos
    times, frames = zip(*video.read_frames(320), strict=True)
    assert (video.size, video.frame_count) == ((320, 240), 6)
    assert times == pytest.approx([(time - 40) / 1000 for time in milliseconds], abs=1e-3)
    for pixels, image in zip(frames, images, strict=True):
        assert_shows(pixels, image)
    assert_shows(video.read_frame(4, 320)[1], images[4])


def hybrid_log_gamma(light):
    scene = 0.265 * light
    return np.where(
        scene < 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log(np.abs(12 * scene - 0.28466892)) + 0.55991073
    )


def perceptual_quantiser(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


@pytest.mark.parametrize(("transfer", "encode"), [(18, hybrid_log_gamma), (16, perceptual_quantiser)])
def test_ten_bit_hdr_video_is_not_washed_out(transfer, encode, images, tmp_path):
    bt2020_from_bt709 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
    signals = [(65535 * encode((image / 255) ** 2.2 @ bt2020_from_bt709.T)).astype(np.uint16) for image in images]
    tags = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9}
    (video,) = read(write_video(tmp_path / "hdr.mov", signals, "libx265", "yuv420p10le", tags=tags)).videos
    assert_shows(next(video.read_frames(320))[1], images[0], levels=6)


def test_blank_dark_and_blurred_pictures_are_told_from_good_ones(images):
    blurred = np.asarray(Image.fromarray(images[0]).filter(ImageFilter.GaussianBlur(4)))
    found = [fault_of(image) for image in (images[0], np.full_like(images[0], 200), images[0] // 6, blurred)]
    assert found == [None, "blank", "dark", "blurred"]
