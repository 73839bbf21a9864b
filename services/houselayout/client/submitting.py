"""Upload, wait, download. Run again after any break, it carries on where it stopped."""

import hashlib
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from houselayout.client.connection import Connection
from houselayout.client.source import Source
from houselayout.model.progress import Progress, part
from houselayout.model.results import replacing_results
from houselayout_shared.contracts.captures import ACTIVE, Capture
from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError
from houselayout_shared.contracts.uploads import NewUpload, Order, Upload, chunk_digest

PARALLEL_CHUNKS = 3
FIRST_POLL_S = 0.1
LONGEST_POLL_S = 1.0
# Lies in the results' folder until the capture has ended; what it holds makes this submission's Idempotency-Key.
RESUME_FILE = ".submission"


def submit(connection: Connection, capture: Path, out: Path, order: Order, progress: Progress) -> Capture:
    source = Source(capture)
    with replacing_results(capture, out) as results:
        key = _idempotency_key(out / RESUME_FILE, source, order)
        upload = send(connection, source, order, key, part(progress, 0, 0.2))
        ended = wait(connection, f"/v1/captures/{upload.id}", part(progress, 0.2, 0.97))
        for name in ended.files:
            progress("downloading", 0.97)
            path = f"/v1/captures/{ended.id}/files/{name}?revision={ended.revision}"
            download(connection, path, results / Path(name).name)
        (out / RESUME_FILE).unlink()
        _require_success(ended)
    return ended


def _idempotency_key(resume_file: Path, source: Source, order: Order) -> str:
    if not resume_file.exists():
        resume_file.write_text(secrets.token_hex(16))
    return hashlib.sha256((resume_file.read_text() + source.fingerprint + order.model_dump_json()).encode()).hexdigest()


def _require_success(ended: Capture) -> None:
    if ended.error:
        kind = CaptureRejected if ended.status == "rejected" else HouseLayoutError
        raise kind(ended.error.code, f"{ended.error.message} (capture {ended.id})")
    if ended.status != "succeeded":
        raise HouseLayoutError(ended.status, f"Capture {ended.id} was {ended.status}.")


def send(connection: Connection, source: Source, order: Order, idempotency_key: str, progress: Progress) -> Upload:
    body = NewUpload(files=source.files, **dict(order)).model_dump(mode="json", exclude_none=True)
    opened = connection.request("POST", "/v1/uploads", json=body, headers={"Idempotency-Key": idempotency_key})
    upload = Upload.model_validate_json(opened.content)
    if upload.status != "uploading":
        return upload

    def send_chunk(number: int) -> int:
        data = source.read(number * upload.chunk_bytes, upload.chunk_bytes)
        headers = {"Content-Digest": chunk_digest(data)}
        connection.request("PUT", f"/v1/uploads/{upload.id}/chunks/{number}", content=data, headers=headers)
        return number

    with ThreadPoolExecutor(PARALLEL_CHUNKS) as pool, connection.abandoned_on_error():
        for number in pool.map(send_chunk, upload.missing):
            progress("uploading", min((number + 1) * upload.chunk_bytes / source.total_bytes, 1))
    connection.request("POST", f"/v1/uploads/{upload.id}/commit")
    return upload


def wait(connection: Connection, path: str, progress: Progress) -> Capture:
    poll_s = FIRST_POLL_S
    while (capture := Capture.model_validate_json(connection.request("GET", path).content)).status in ACTIVE:
        progress(capture.stage or capture.status, capture.progress)
        time.sleep(poll_s)
        poll_s = min(poll_s * 1.05, LONGEST_POLL_S)
    return capture


def download(connection: Connection, path: str, target: Path) -> None:
    with target.open("wb") as file:

        def fetch_the_rest() -> None:
            headers = {"Range": f"bytes={file.tell()}-", "Accept-Encoding": "identity"} if file.tell() else {}
            with connection.http.stream("GET", path, headers=headers) as response:
                if connection.checked(response).status_code == 200:
                    file.truncate(file.seek(0))
                file.writelines(response.iter_bytes())

        connection.patiently(fetch_the_rest)
