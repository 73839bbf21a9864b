"""The object store, through plain S3 calls. An object is named by its capture and its hash, so it never changes."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict
from urllib.parse import urlsplit
from uuid import UUID

import urllib3
from minio import Minio
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from houselayout_shared.contracts.errors import HouseLayoutError
from houselayout_shared.settings import Settings

TIMEOUT = urllib3.Timeout(connect=3, read=60)
MAX_CONNECTIONS = 40
PART_BYTES = 32 * 2**20
READ_BYTES = 2**20


class StoredFile(TypedDict):
    sha256: str
    size: int


StoredFiles = dict[str, StoredFile]


class StoreUnavailable(Exception):
    """The store is down, starting or full. Trying later may work."""


class ObjectLost(HouseLayoutError):
    def __init__(self) -> None:
        super().__init__("object_lost", "A stored file is missing or damaged. The operator can restore it.")


class ObjectStore:
    def __init__(self, settings: Settings) -> None:
        url = urlsplit(settings.s3_url)
        self._bucket = settings.s3_bucket
        self._s3 = Minio(
            url.netloc,
            access_key=settings.s3_access_key.get_secret_value(),
            secret_key=settings.s3_secret_key.get_secret_value(),
            secure=url.scheme == "https",
            region=settings.s3_region,
            http_client=urllib3.PoolManager(
                maxsize=MAX_CONNECTIONS, timeout=TIMEOUT, retries=urllib3.Retry(2, respect_retry_after_header=False)
            ),
        )

    def create_bucket(self) -> None:
        with _translated():
            if not self._s3.bucket_exists(self._bucket):
                self._s3.make_bucket(self._bucket)

    def check(self) -> None:
        with _translated():
            if not self._s3.bucket_exists(self._bucket):
                raise StoreUnavailable(f"there is no bucket {self._bucket}")

    def put(self, capture_id: UUID, data: bytes) -> str:
        sha256 = hashlib.sha256(data).hexdigest()
        with _translated():
            self._s3.put_object(
                self._bucket, _name(capture_id, sha256), io.BytesIO(data), len(data), part_size=PART_BYTES
            )
        return sha256

    def put_file(self, capture_id: UUID, path: Path) -> StoredFile:
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        with _translated():
            self._s3.fput_object(self._bucket, _name(capture_id, sha256), str(path), part_size=PART_BYTES)
        return {"sha256": sha256, "size": path.stat().st_size}

    def read(self, capture_id: UUID, sha256: str, start: int = 0, length: int = 0) -> Iterator[bytes]:
        """A length of 0 reads to the end."""
        with _translated():
            response = self._s3.get_object(self._bucket, _name(capture_id, sha256), start, length)
            try:
                yield from response.stream(READ_BYTES)
            finally:
                response.close()
                response.release_conn()

    def read_checked(self, capture_id: UUID, sha256: str) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for block in self.read(capture_id, sha256):
            digest.update(block)
            yield block
        if digest.hexdigest() != sha256:
            raise ObjectLost

    def names(self, capture_id: UUID) -> list[str]:
        with _translated():
            found = self._s3.list_objects(self._bucket, _name(capture_id, ""), recursive=True)
            return [str(item.object_name) for item in found]

    def remove_all(self, capture_id: UUID) -> None:
        with _translated():
            for error in self._s3.remove_objects(self._bucket, map(DeleteObject, self.names(capture_id))):
                raise StoreUnavailable(error.message)


def _name(capture_id: UUID, sha256: str) -> str:
    return f"captures/{capture_id}/{sha256}"


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        if isinstance(error, S3Error) and error.code == "NoSuchKey":
            raise ObjectLost from error
        raise StoreUnavailable(str(error)) from error
