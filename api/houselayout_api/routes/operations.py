"""What needs no API key: probes, metrics, and the schema of `layout.json`."""

import secrets
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import select

from houselayout_api.context import Gateway, TheGateway
from houselayout_api.guard import bearer_token
from houselayout_api.problems import documented
from houselayout_shared.backends.services import OUTAGES
from houselayout_shared.backends.tables import captures
from houselayout_shared.contracts.errors import HouseLayoutError
from houselayout_shared.contracts.schema import layout_schema

LOOPBACK = ("127.0.0.1", "::1")

router = APIRouter(tags=["operations"])


@router.get("/healthz")
async def check_alive() -> dict[str, str]:
    """The gateway is running."""
    return {"status": "alive"}


@router.get("/readyz", responses=documented(503))
def check_ready(gateway: TheGateway) -> dict[str, str]:
    """The gateway can reach Postgres, Redis and the object store."""
    checks: dict[str, Callable[[], object]] = {
        "Postgres": lambda: _read_a_row(gateway),
        "Redis": gateway.backends.redis.ping,
        "the object store": gateway.backends.objects.check,
    }
    if away := [name for name, check in checks.items() if not _passes(check)]:
        raise HouseLayoutError("unavailable", f"Cannot reach {' or '.join(away)}.")
    return {"status": "ready"}


@router.get("/metrics", include_in_schema=False)
def get_metrics(request: Request, gateway: TheGateway) -> Response:
    """They sum over all organisations, so they are for the operator: the token's holder, or else this machine."""
    if token := gateway.settings.metrics_token:
        allowed = secrets.compare_digest(bearer_token(request.headers).encode(), token.get_secret_value().encode())
    else:
        allowed = request.client is not None and request.client.host in LOOPBACK
    if not allowed:
        raise HouseLayoutError("unauthorized", "Send HOUSELAYOUT_METRICS_TOKEN as `Authorization: Bearer TOKEN`.")
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)


@router.get("/schemas/layout.json")
def get_layout_schema() -> dict[str, Any]:
    """The JSON Schema of `layout.json`."""
    return layout_schema()


def _read_a_row(gateway: Gateway) -> None:
    with gateway.backends.database.connect() as db:
        db.execute(select(captures.c.id).limit(1))


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except OUTAGES:
        return False
    return True
