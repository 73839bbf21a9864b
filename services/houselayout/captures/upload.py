"""The files of a capture, whether it came as a file, a folder or an archive.

Readers reach files only through this index, so a path written inside a capture cannot lead outside it.
"""

import json
import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from houselayout.captures import limits
from houselayout.captures.archives import Unpacker
from houselayout.captures.damage import Unreadable, decoding
from houselayout.captures.kinds import ARCHIVES, kind_of

SYSTEM_FILE = "a system file"
EARLIER_RESULT = "a result of an earlier run, not a capture"
LINK = "a link that leads outside the capture, or to nothing"

_SYSTEM_NAMES = re.compile(
    r"(^|/)(__MACOSX/|@eaDir/|\.(git|Trashes|thumbnails)/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE
)
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".npz", ".usdz")  # zips that are not archives to their users


@dataclass(frozen=True)
class File:
    name: str  # inside the capture, with forward slashes
    path: Path

    @cached_property
    def kind(self) -> str:
        return kind_of(self.path)

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    @property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(self.name))[0]

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.name)[1].lower()

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def check_fits_in_memory(self) -> None:
        advice = "Export it at a lower density, or as a LAZ or E57 cloud."
        limits.check_limit(self.name, self.size, limits.MAX_WHOLE_FILE_BYTES, "bytes", advice)

    def json(self) -> Any:
        self.check_fits_in_memory()
        with decoding(self.name):
            return json.loads(self.path.read_bytes())


class Upload:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.skipped: dict[str, str] = {}
        self.used: set[str] = set()
        self._by_name: dict[str, File] = {}
        found = list(self._walk(path)) if path.is_dir() else [File(_clean(path.name), path)]
        unpacker = Unpacker(scratch, sum(file.size for file in found))
        for file in found:
            self._add(file, unpacker, 0)
        self._skip_results()
        self.files = sorted(self._by_name.values(), key=lambda file: natural_order(file.name))
        self._by_stem: dict[str, list[File]] = defaultdict(list)
        for file in self.files:
            self._by_stem[file.stem.casefold()].append(file)

    def matching(self, pattern: str) -> list[File]:
        """The files whose last path parts match, in any case."""
        compiled = re.compile(rf"(?:^|/)(?:{pattern})$", re.IGNORECASE)
        return [file for file in self.files if compiled.search(file.name)]

    def get(self, folder: str, *names: str) -> File | None:
        """The first of these files that the folder holds. It counts as used."""
        for name in names:
            if file := self._by_name.get(_clean(f"{folder}/{name}")):
                self.used.add(file.name)
                return file
        return None

    def resolve(self, folder: str, reference: str, kinds: tuple[str, ...]) -> File | None:
        """The file meant by a path that may lack its extension, or be absolute on someone else's machine."""
        if file := self.get(folder, reference):
            return file
        *folders, name = _clean(reference).casefold().split("/")
        named = self._by_stem.get(name, []) + self._by_stem.get(posixpath.splitext(name)[0], [])
        shared = {file: _shared_folders(folders, file) for file in named if file.kind in kinds}
        best = [file for file, count in shared.items() if count == max(shared.values())]
        return self.get("", best[0].name) if len(best) == 1 else None

    def accept(self, pattern: str) -> None:
        """Marks files that belong to the format but are not needed, so that nobody is warned of them."""
        self.used.update(file.name for file in self.matching(pattern))

    @contextmanager
    def skipping_unreadable(self) -> Iterator[None]:
        try:
            yield
        except Unreadable as error:
            self.skipped[error.name] = error.cause

    def _walk(self, root: Path) -> Iterator[File]:
        inside, count = root.resolve(), 0
        for folder, folders, names in os.walk(root):
            count += len(names)
            limits.check_limit(root.name, count, limits.MAX_FILES, "files or more", "Send one building at a time.")
            for path in sorted(Path(folder, name) for name in [*names, *folders]):
                name = _clean(path.relative_to(root).as_posix())
                if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(inside):
                    self.skipped[name] = LINK
                elif path.is_file():
                    yield File(name, path)

    def _skip_results(self) -> None:
        """A results folder left beside the capture holds meshes that would be read in its place."""
        for folder in [file.folder for file in self._by_name.values() if file.name.endswith("layout.json")]:
            model, scan = (posixpath.join(folder, name) for name in ("layout.glb", "mesh.ply"))
            if model in self._by_name:
                for name in (model, scan):
                    if self._by_name.pop(name, None):
                        self.skipped[name] = EARLIER_RESULT

    def _add(self, file: File, unpacker: Unpacker, depth: int) -> None:
        if _SYSTEM_NAMES.search(file.name):
            self.skipped[file.name] = SYSTEM_FILE
        elif file.kind not in ARCHIVES or file.suffix in _DOCUMENTS:
            self._by_name[file.name] = file
        elif depth == limits.MAX_ARCHIVE_DEPTH:
            self.skipped[file.name] = "an archive inside too many others"
        else:
            members = {_clean(name): path for name, path in unpacker.unpack(file.name, file.path, file.kind)}
            # The parts of one capture may come in several archives; two that hold the same names are kept apart.
            clash = any(_clean(f"{file.folder}/{name}") in self._by_name for name in members)
            for name, path in members.items():
                full_name = _clean(f"{file.name if clash else file.folder}/{name}")
                if path is None:
                    self.skipped[full_name] = LINK
                else:
                    self._add(File(full_name, path), unpacker, depth + 1)


def _shared_folders(folders: list[str], file: File) -> int:
    """How many of the innermost folders have the same names."""
    same = map(str.__eq__, folders[::-1], file.folder.casefold().split("/")[::-1])
    return [*same, False].index(False)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Sorts 2.jpg before 10.jpg."""
    parts = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _clean(name: str) -> str:
    """Relative, with forward slashes and no `..`, and with accents spelled one way."""
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return posixpath.normpath("/" + text.replace("\\", "/")).lstrip("/")
