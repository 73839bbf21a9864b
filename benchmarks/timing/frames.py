"""Every second frame of a video, as JPEG files: python -m benchmarks.timing.frames VIDEO FOLDER"""

import sys
from itertools import islice
from pathlib import Path

import av

if __name__ == "__main__":
    video, folder = map(Path, sys.argv[1:])
    folder.mkdir()
    with av.open(video) as container:
        for number, frame in enumerate(islice(container.decode(video=0), 0, None, 2)):
            frame.to_image().save(folder / f"{number:05d}.jpg", quality=92)
