"""Moves a job's files between the object store and its folder."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from houselayout_shared.backends.inputs import chunk_hashes, input_files
from houselayout_shared.backends.objects import StoredFile, StoredFiles
from houselayout_shared.contracts.uploads import InputFile
from houselayout_workers.attempt import Attempt
from houselayout_workers.leases import LeaseLost


def fetch_inputs(attempt: Attempt, folder: Path) -> None:
    """Cuts the uploaded stream back into its files."""
    files, hashes = attempt.patiently(partial(_read_manifest, attempt))
    stream = _chunks(attempt, hashes)
    unread = memoryview(b"")
    for sent in files:
        path = folder / sent.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            while missing := sent.size - file.tell():
                unread = unread or memoryview(next(stream))
                file.write(unread[:missing])
                unread = unread[missing:]


def fetch_files(attempt: Attempt, files: StoredFiles, folder: Path) -> None:
    for name, stored in files.items():
        attempt.check()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        attempt.patiently(partial(_fetch_file, attempt, stored, folder / name))


def store_folder(attempt: Attempt, folder: Path) -> StoredFiles:
    put_file = partial(attempt.backends.objects.put_file, attempt.lease.capture_id)
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): attempt.patiently(partial(put_file, path)) for path in paths}


def _read_manifest(attempt: Attempt) -> tuple[list[InputFile], list[str]]:
    with attempt.backends.database.connect() as db:
        hashes = chunk_hashes(db, attempt.lease.capture_id)
        files = input_files(db, attempt.lease.capture_id)
    if not files:
        raise LeaseLost
    return files, hashes


def _chunks(attempt: Attempt, hashes: list[str]) -> Iterator[bytes]:
    def read(sha256: str) -> bytes:
        return b"".join(attempt.backends.objects.read_checked(attempt.lease.capture_id, sha256))

    for sha256 in hashes:
        attempt.check()
        yield attempt.patiently(partial(read, sha256))


def _fetch_file(attempt: Attempt, stored: StoredFile, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(attempt.backends.objects.read_checked(attempt.lease.capture_id, stored["sha256"]))
