"""What every response goes through: errors become problems, headers are set, and the request is logged and timed."""

import logging
import time

from prometheus_client import Histogram
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from houselayout_api.problems import problem_for

HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob:;"
    " frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "private, no-cache",
}

logger = logging.getLogger("houselayout_api.requests")


class Responses:
    def __init__(self, app: ASGIApp, seconds: Histogram) -> None:
        self._app = app
        self._seconds = seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        status = 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if status:
                raise  # the server breaks off the response, so that the caller sees that it is not whole
            await problem_for(error)(scope, receive, send_with_headers)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        self._seconds.labels(getattr(scope.get("route"), "name", "none"), status).observe(seconds)
        # Polls and probes would drown everything else.
        level = logging.DEBUG if scope["method"] == "GET" and status < 400 else logging.INFO
        fields = {
            "method": scope["method"],
            "path": scope["path"],
            "status": status,
            "seconds": round(seconds, 4),
            "organisation": scope.get("state", {}).get("organisation"),
            "job_id": scope.get("path_params", {}).get("id"),
        }
        logger.log(level, "request", extra=fields)
