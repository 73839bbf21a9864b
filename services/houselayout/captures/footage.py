"""Photos and videos that come with nothing else."""

from houselayout.captures import limits
from houselayout.captures.kinds import PICTURES, VIDEOS
from houselayout.captures.pictures import open_photo
from houselayout.captures.upload import Upload
from houselayout.model.capture import Capture, Frame, Video


def read(upload: Upload) -> Capture | None:
    pictures = [file for file in upload.files if file.kind in PICTURES]
    limits.check_limit("The capture", len(pictures), limits.MAX_PHOTOS, "photos", "Send one building at a time.")
    frames: list[Frame] = []
    for file in pictures:
        with upload.skipping_unreadable():
            frames.append(open_photo(file))
    videos = _videos(upload, {(file.folder, file.stem) for file in pictures} if len(frames) > 1 else set())
    upload.used.update([frame.name for frame in frames], [video.name for video in videos])
    if not frames and not videos:
        return None
    return Capture("video" if videos else "photos", tuple(frames), tuple(videos))


def _videos(upload: Upload, photos: set[tuple[str, str]]) -> list[Video]:
    from houselayout.captures.videos import VideoFile

    videos = []
    for file in (file for file in upload.files if file.kind in VIDEOS):
        if (file.folder, file.stem) in photos:
            upload.skipped[file.name] = "the clip of a Live Photo"
        else:
            videos.append(VideoFile(file).as_video())  # a broken one is a lost part of the walk, so it rejects
    return videos
