"""Real workers around a stage that does as the capture's `script.json` says, so that faults can be timed exactly.

    stand_in.py worker QUEUE    the worker
    stand_in.py stage QUEUE     its child

The script holds a list of acts for each queue. `mesh.ply` lists the hashes of the files that the stage was given.
"""

import hashlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError
from houselayout_workers.stages.protocol import INPUTS, KEPT, OUTPUTS, SKELETON, serve_one_job

EMPTY_LAYOUT = {
    "schema_version": 1,
    "layout_from_capture": [[float(row == column) for column in range(4)] for row in range(4)],
    "scale": {"source": "assumed", "uncertainty": 0.1},
    "levels": [],
    "rooms": [],
    "surfaces": [],
    "warnings": [{"code": "stand_in", "message": "No real stage made this."}],
}


def reconstruct(folder, options, progress):
    inputs = sorted(path for path in (folder / INPUTS).rglob("*") if path.is_file())
    scripts = [json.loads(path.read_text()) for path in inputs if path.name == "script.json"]
    script = {**(scripts[0] if scripts else {}), "options": options.model_dump(exclude_none=True)}
    script["reused"] = (folder / KEPT / "poses").exists()
    (folder / KEPT / "poses").write_text("found")
    perform(script, "gpu", folder, progress)
    hashes = {str(path.relative_to(folder / INPUTS)): hashlib.sha256(path.read_bytes()).hexdigest() for path in inputs}
    (folder / OUTPUTS / "mesh.ply").write_text(json.dumps(hashes))
    (folder / OUTPUTS / SKELETON).write_text(json.dumps(script))


def lay_out(folder, options, progress):
    script = json.loads((folder / INPUTS / SKELETON).read_text())
    perform(script, "cpu", folder, progress)
    layout = {**EMPTY_LAYOUT, "provenance": {"version": "stand-in", "parameters": script}}
    (folder / OUTPUTS / "layout.json").write_text(json.dumps(layout))
    (folder / OUTPUTS / "layout.glb").write_bytes(bytes(range(256)) * 8192)


def perform(script, queue, folder, progress):
    acts = script.get(queue, [])
    processes = [os.getpid()]
    if "hold" in acts:
        processes.append(subprocess.Popen(["sleep", "600"]).pid)
    if "diary" in script:
        with (Path(script["diary"]) / queue).open("a") as diary:
            secrets = [name for name in os.environ if name.endswith(("_SECRET_KEY", "DATABASE_URL", "REDIS_URL"))]
            print(json.dumps({"pids": processes, "folder": str(folder), "secrets": secrets}), file=diary)
    progress(f"acting on {queue}", 0.5)
    hoard = b"x" * 2**29 if "hoard" in acts else None
    while ("hold" in acts or hoard) and not (Path(script["diary"]) / "released").exists():
        time.sleep(0.02)
    time.sleep(script.get("seconds", 0))
    if "abort" in acts:
        os.abort()
    if "raise" in acts:
        raise ZeroDivisionError("a secret of the stage")
    if "fail" in acts:
        raise HouseLayoutError("no_weights", "The model's weights are missing.")
    if "need_height" in acts and "camera_height" not in script["options"]:
        raise CaptureRejected("no_scale", f"{folder / INPUTS / 'walk.mp4'} gives no scale.")


if __name__ == "__main__":
    role, queue = sys.argv[1:3]
    if role == "stage":
        serve_one_job(reconstruct if queue == "gpu" else lay_out)
    from houselayout_workers.worker import work_on_jobs

    work_on_jobs(queue, [sys.executable, __file__, "stage", queue])
