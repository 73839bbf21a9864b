"""The list of a capture's files, checked as it grows: within the limits, and unable to reach outside its folder."""

import re

from houselayout_api.settings import GatewaySettings
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.uploads import InputFile

MAX_PATH_BYTES = 1024
MAX_NAME_BYTES = 255
UNPRINTABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")


class Manifest:
    def __init__(self, settings: GatewaySettings) -> None:
        self.files: list[InputFile] = []
        self.total_bytes = 0
        self._settings = settings
        self._paths: set[str] = set()
        self._folders: set[str] = set()

    def add_file(self, name: str) -> None:
        limit = self._settings.max_upload_files
        if len(self.files) == limit:
            raise InvalidRequest("too_many_files", f"A capture may have {limit:,} files at most. Send a zip instead.")
        parts = _safe_parts(name)
        path = "/".join(parts)
        folders = {"/".join(parts[:end]) for end in range(1, len(parts))}
        if path in self._paths or path in self._folders or not folders.isdisjoint(self._paths):
            raise InvalidRequest(
                "duplicate_path", f"Two files claim the name {path!r}. Keep their folders in the names, or send a zip."
            )
        self._paths.add(path)
        self._folders |= folders
        self.files.append(InputFile(path=path, size=0))

    def add_bytes(self, count: int) -> None:
        """They belong to the last file."""
        self.files[-1].size += count
        self.total_bytes += count
        limit = self._settings.max_upload_bytes
        if self.total_bytes > limit:
            raise InvalidRequest("too_large", f"A capture may have {limit:,} bytes at most.")


def _safe_parts(name: str) -> list[str]:
    """Some clients send a file's whole path on their machine, which is taken as relative."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if not parts or ".." in parts or UNPRINTABLE.search(name):
        raise InvalidRequest(
            "invalid_path",
            f"{name[:MAX_NAME_BYTES]!r} is no file name: it is empty, or holds .. or a control character.",
        )
    if len(name.encode()) > MAX_PATH_BYTES or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise InvalidRequest(
            "invalid_path", f"A path may have {MAX_PATH_BYTES} bytes at most, and each name in it {MAX_NAME_BYTES}."
        )
    return parts
