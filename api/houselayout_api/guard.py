"""Checks the key before any of a body is read, and bounds the bodies that are read into memory.

FastAPI parses a body before it runs a route's dependencies, so this cannot be one of them.
"""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from houselayout_api.batching import Batched
from houselayout_api.context import Gateway
from houselayout_shared.backends.keys import hashed, organisations_by_hash
from houselayout_shared.contracts.errors import HouseLayoutError
from houselayout_shared.contracts.uploads import CHUNK_BYTES

MAX_MANIFEST_BYTES = 32 * 2**20
FORM_OVERHEAD_BYTES_PER_FILE = 4096


class Guard:
    def __init__(self, app: ASGIApp, gateway: Gateway) -> None:
        self._app = app
        self._organisations = Batched(gateway.backends.database, organisations_by_hash)
        settings = gateway.settings
        self._body_limits = {
            "/v1/captures": settings.max_upload_bytes + settings.max_upload_files * FORM_OVERHEAD_BYTES_PER_FILE,
            "/v1/uploads": MAX_MANIFEST_BYTES,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].startswith("/v1/"):
            headers = Headers(scope=scope)
            organisation = await self._organisations.get(hashed(bearer_token(headers)))
            if organisation is None:
                raise HouseLayoutError("unauthorized", "Send a valid API key as `Authorization: Bearer KEY`.")
            scope.setdefault("state", {})["organisation"] = organisation
            limit = self._body_limits.get(scope["path"], CHUNK_BYTES)
            if int(headers.get("content-length", 0)) > limit:
                raise HouseLayoutError("too_large", _too_large(limit))
            receive = _bounded(receive, limit)
        await self._app(scope, receive, send)


def bearer_token(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _bounded(receive: Receive, limit: int) -> Receive:
    received = 0

    async def bounded() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit))  # FastAPI turns any other error here into a 400
        return message

    return bounded


def _too_large(limit: int) -> str:
    return f"The body of this request may have {limit:,} bytes at most."
