"""The one place where errors become RFC 9457 problem documents."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from houselayout_shared.backends.services import OUTAGES
from houselayout_shared.contracts.captures import Problem
from houselayout_shared.contracts.errors import HouseLayoutError

MEDIA_TYPE = "application/problem+json"
MAX_LISTED_ERRORS = 5

# Any other code says that the request cannot be carried out as it stands: 422.
STATUS_OF_CODE = {
    "malformed_body": 400,
    "upload_interrupted": 400,
    "unauthorized": 401,
    "not_found": 404,
    "wrong_status": 409,
    "upload_incomplete": 409,
    "no_chat_model": 409,
    "stale_revision": 412,
    "too_large": 413,
    "too_many_files": 413,
    "not_multipart": 415,
    "range_not_satisfiable": 416,
    "if_match_required": 428,
    "too_many_captures": 429,
    "internal_error": 500,
    "object_lost": 500,
    "chat_model_failed": 502,
    "unavailable": 503,
    "no_answer": 504,
}
CODE_OF_STATUS = {400: "malformed_body", 413: "too_large"}  # for what FastAPI itself raises
HEADERS_OF_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}, 503: {"Retry-After": "2"}}

logger = logging.getLogger(__name__)


def problem_for(error: Exception) -> Response:
    if isinstance(error, HouseLayoutError):
        return problem(error.code, error.message)
    if isinstance(error, RequestValidationError):
        # FastAPI leaves a body of any other media type as bytes.
        if isinstance(error.body, bytes):
            return problem("invalid_request", "Send the body as JSON, with `Content-Type: application/json`.")
        return problem("invalid_request", describe(error.errors()))
    if isinstance(error, HTTPException):
        code = CODE_OF_STATUS.get(error.status_code) or HTTPStatus(error.status_code).name.lower()
        detail = "No such route. /openapi.json lists them." if code == "not_found" else error.detail
        return problem(code, detail, status=error.status_code, headers=error.headers)
    if isinstance(error, OUTAGES):
        logger.warning("a backend is unavailable", extra={"cause": str(error)})
        return problem("unavailable", "The service cannot reach its storage or queue. Try again shortly.")
    logger.error("unhandled error", exc_info=error)
    return problem("internal_error", "Something went wrong on our side. It has been logged.")


def problem(code: str, detail: str, *, status: int | None = None, headers: Mapping[str, str] | None = None) -> Response:
    status = status or STATUS_OF_CODE.get(code, 422)
    # The detail may quote the caller's text, which need not be valid Unicode.
    detail = detail.encode(errors="replace").decode()
    body = Problem(status=status, title=HTTPStatus(status).phrase, code=code, detail=detail).model_dump_json()
    return Response(body, status, {**HEADERS_OF_STATUS.get(status, {}), **(headers or {})}, MEDIA_TYPE)


def describe(errors: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's errors as one sentence."""
    return "; ".join(": ".join([*map(str, error["loc"]), error["msg"]]) for error in errors[:MAX_LISTED_ERRORS])


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's problem responses, for the OpenAPI document."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": HTTPStatus(status).phrase, "content": content} for status in statuses}
