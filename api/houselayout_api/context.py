"""What a route is given: the gateway's backends, and who is calling."""

from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from fastapi import Depends, Path, Request
from redis.asyncio import Redis
from sqlalchemy import Row

from houselayout_api.batching import Batched
from houselayout_api.settings import GatewaySettings
from houselayout_shared.backends.services import Backends
from houselayout_shared.contracts.errors import HouseLayoutError

CaptureRow = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Gateway:
    settings: GatewaySettings
    backends: Backends
    replies: Redis
    polls: Batched[UUID, CaptureRow]


@dataclass(frozen=True)
class Caller(Gateway):
    organisation: str


def no_such(thing: str) -> HouseLayoutError:
    return HouseLayoutError("not_found", f"No such {thing}.")


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


async def _caller(request: Request) -> Caller:
    gateway: Gateway = request.app.state.gateway
    return Caller(gateway.settings, gateway.backends, gateway.replies, gateway.polls, request.state.organisation)


async def _capture_id(text: Annotated[str, Path(alias="id", json_schema_extra={"format": "uuid"})]) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise no_such("capture") from None


TheGateway = Annotated[Gateway, Depends(_gateway)]
TheCaller = Annotated[Caller, Depends(_caller)]
CaptureId = Annotated[UUID, Depends(_capture_id)]
