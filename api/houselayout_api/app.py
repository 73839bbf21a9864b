"""The gateway: HTTP in, rows and queue messages out."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from redis.asyncio import Redis
from starlette.exceptions import HTTPException

from houselayout_api.batching import Batched
from houselayout_api.context import Gateway
from houselayout_api.guard import Guard
from houselayout_api.metrics import SystemMetrics
from houselayout_api.openapi import Api
from houselayout_api.problems import documented, problem_for
from houselayout_api.records import captures_by_id
from houselayout_api.responses import Responses
from houselayout_api.routes import captures, files, navigation, operations, revisions, uploads
from houselayout_api.settings import GatewaySettings
from houselayout_shared.backends.lifecycle import VERSION
from houselayout_shared.backends.queue import REDIS_TIMEOUT_S
from houselayout_shared.backends.services import open_backends

REVIEW_PAGE = Path(__file__).parent / "review"


def create_app(settings: GatewaySettings) -> FastAPI:
    app = Api(
        title="houselayout",
        version=VERSION,
        summary="Send a building capture, poll, and download its 3D layout.",
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        docs_url=None,  # these pages load scripts from other hosts
        redoc_url=None,
    )
    app.state.gateway = gateway = _open_gateway(settings)
    app.state.metrics = registry = CollectorRegistry()
    registry.register(SystemMetrics(gateway.backends.database))
    ProcessCollector(registry=registry)
    seconds = Histogram(
        "houselayout_request_seconds", "This gateway's requests", ["route", "status"], registry=registry
    )

    for group in (captures, uploads, files, revisions, navigation):
        app.include_router(group.router, prefix="/v1", responses=documented(401, 422, 503))
    app.include_router(operations.router)
    app.add_route("/", _to_review_page, include_in_schema=False)
    app.add_route("/review", _to_review_page, include_in_schema=False)
    app.mount("/review", StaticFiles(directory=REVIEW_PAGE, html=True), "review")

    app.add_exception_handler(HTTPException, _as_problem)
    app.add_exception_handler(RequestValidationError, _as_problem)
    app.add_middleware(Guard, gateway)
    app.add_middleware(Responses, seconds)
    return app


def _open_gateway(settings: GatewaySettings) -> Gateway:
    replies = Redis.from_url(
        settings.redis_url.get_secret_value(),
        socket_connect_timeout=REDIS_TIMEOUT_S,
        socket_timeout=settings.call_timeout_s + REDIS_TIMEOUT_S,
    )
    backends = open_backends(settings)
    return Gateway(settings, backends, replies, Batched(backends.database, captures_by_id))


async def _to_review_page(_request: Request) -> Response:
    return RedirectResponse("review/")


async def _as_problem(request: Request, error: Exception) -> Response:
    response = problem_for(error)
    # Starlette names only the methods of the first route with this path.
    if methods := response.status_code == 405 and request.app.operations_at(request.url.path):
        response.headers["Allow"] = ", ".join(methods).upper()
    return response
