"""Reads a multipart upload as it arrives, holding one chunk of it at most."""

from collections.abc import Callable, Iterator
from typing import Any

from pydantic import ValidationError
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from houselayout_api.manifest import Manifest
from houselayout_api.problems import describe
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.uploads import CHUNK_BYTES, Order

MAX_FIELD_BYTES = 16_384
FIELDS = (*Order.model_fields, *Options.model_fields)


class CaptureForm:
    """`files` parts go into the manifest and the stream of chunks, and the other parts into the order."""

    def __init__(self, content_type: str, manifest: Manifest, check_order: Callable[[Order], None]) -> None:
        media_type, parameters = parse_options_header(content_type)
        if media_type.lower() != b"multipart/form-data" or not parameters.get(b"boundary"):
            raise InvalidRequest("not_multipart", "Send multipart/form-data, with each file in a part called `files`.")
        self.order = Order()
        self._manifest = manifest
        self._check_order = check_order
        self._stream = bytearray()
        self._fields: dict[str, bytearray] = {}
        self._header_name = bytearray()
        self._disposition = bytearray()
        self._field: str | None = None  # None inside a file
        self._ended = False
        self._boundary = parameters[b"boundary"]
        self._parser: MultipartParser | None = None

    def feed(self, data: bytes) -> Iterator[bytes]:
        """The chunks that these bytes complete."""
        try:
            self._parser = self._parser or self._new_parser()
            self._parser.write(data)
        except (FormParserError, UnicodeError) as error:
            raise InvalidRequest("malformed_body", f"The multipart body cannot be read: {error}") from error
        while len(self._stream) >= CHUNK_BYTES:
            chunk, self._stream = bytes(memoryview(self._stream)[:CHUNK_BYTES]), self._stream[CHUNK_BYTES:]
            yield chunk

    def finish(self) -> Iterator[bytes]:
        """The last, shorter chunk."""
        if not self._ended:
            raise InvalidRequest("malformed_body", "The multipart body stops before its closing boundary.")
        if not self._manifest.files:
            raise InvalidRequest("invalid_request", "Send at least one file, in a part called `files`.")
        if self._stream:
            yield bytes(self._stream)

    def _new_parser(self) -> MultipartParser:
        return MultipartParser(
            self._boundary,
            {
                "on_part_begin": self._disposition.clear,
                "on_header_field": lambda data, start, end: self._header_name.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._add_header_value(data[start:end]),
                "on_header_end": self._header_name.clear,
                "on_headers_finished": self._begin_part,
                "on_part_data": lambda data, start, end: self._add_data(data[start:end]),
                "on_part_end": self._end_part,
                "on_end": self._end,
            },
        )

    def _add_header_value(self, data: bytes) -> None:
        if self._header_name.lower() == b"content-disposition":
            self._disposition += data

    def _begin_part(self) -> None:
        _, disposition = parse_options_header(bytes(self._disposition))
        name = disposition.get(b"name", b"").decode()
        if name == "files":
            if b"filename" not in disposition:
                raise InvalidRequest("invalid_path", "A `files` part has no file name. With curl: -F files=@PATH")
            self._field = None
            self._manifest.add_file(disposition[b"filename"].decode())
        elif name in FIELDS and name not in self._fields:
            self._field = name
            self._fields[name] = bytearray()
        else:
            raise InvalidRequest(
                "invalid_request",
                f"Unexpected part {name!r}. Send `files`, and at most one each of {', '.join(FIELDS)}.",
            )

    def _add_data(self, data: bytes) -> None:
        if self._field is None:
            self._manifest.add_bytes(len(data))
            self._stream += data
            return
        self._fields[self._field] += data
        if len(self._fields[self._field]) > MAX_FIELD_BYTES:
            raise InvalidRequest("too_large", f"`{self._field}` may have {MAX_FIELD_BYTES:,} bytes at most.")

    def _end_part(self) -> None:
        # Each field is checked at once, so that a mistake is refused before the files that follow it are sent.
        if self._field is not None:
            self.order = _order({name: value.decode("utf-8-sig") for name, value in self._fields.items() if value})
            self._check_order(self.order)

    def _end(self) -> None:
        self._ended = True


def _order(fields: dict[str, str]) -> Order:
    """An option may come in the JSON of `options`, or as a field of its own."""
    alone: dict[str, Any] = {name: fields.pop(name) for name in Options.model_fields if name in fields}
    try:
        together = Options.model_validate_json(fields.pop("options", "{}")).model_dump(exclude_none=True)
        return Order.model_validate({**fields, "options": together | alone})
    except ValidationError as error:
        raise InvalidRequest("invalid_request", describe(error.errors())) from error
