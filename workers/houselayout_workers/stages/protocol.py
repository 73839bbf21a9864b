"""How a worker and its child talk: one line of options in, lines of JSON out, and files in the working folder."""

import faulthandler
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from houselayout.model.progress import Progress
from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError, InvalidRequest
from houselayout_shared.contracts.options import Options

INPUTS = "inputs"
OUTPUTS = "outputs"
KEPT = "kept"
SKELETON = "skeleton.npz"

Stage = Callable[[Path, Options, Progress], None]  # from the job's folder


def serve_one_job(stage: Stage) -> NoReturn:
    """The last argument on the command line is the descriptor on which the worker listens."""
    faulthandler.enable()
    channel = os.fdopen(int(sys.argv[-1]), "w", buffering=1)
    os.set_inheritable(channel.fileno(), False)
    folder = Path.cwd()

    def send(**message: object) -> None:
        channel.write(json.dumps(message) + "\n")

    options = Options.model_validate_json(sys.stdin.readline())
    try:
        stage(folder, options, lambda step, done: send(event="progress", stage=step, done=float(done)))
        send(event="done")
    except HouseLayoutError as error:
        # The caller knows files by the names that they were sent under.
        text = error.message.replace(f"{folder / INPUTS}/", "").replace(str(folder / INPUTS), "the upload")
        event = "rejected" if isinstance(error, CaptureRejected | InvalidRequest) else "failed"
        send(event=event, code=error.code, message=text.encode(errors="replace").decode())
    os._exit(0)


def capture_in(folder: Path) -> Path:
    """A file that was sent alone, or else the folder of all that was sent."""
    sent = list((folder / INPUTS).iterdir())
    return sent[0] if len(sent) == 1 else folder / INPUTS
