"""Whatever a decoder raises on a bad file becomes one rejection that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager

from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError


class Unreadable(CaptureRejected):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__("unreadable", f"{name} cannot be read: {cause}. Export it again, and send the whole file.")
        self.name = name
        self.cause = cause

    def __reduce__(self) -> tuple[type[CaptureRejected], tuple[str, str]]:
        return CaptureRejected, (self.code, self.message)


@contextmanager
def decoding(name: str) -> Iterator[None]:
    try:
        yield
    except (HouseLayoutError, ImportError, MemoryError):
        raise
    except KeyError as error:
        raise Unreadable(name, f"it lacks the field {error}") from error
    except Exception as error:  # decoders share no base class
        detail = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
        raise Unreadable(name, f"it is damaged or cut short ({detail.splitlines()[0][:160]})") from error
