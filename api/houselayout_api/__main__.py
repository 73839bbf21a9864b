"""Runs the gateway: `python -m houselayout_api`."""

import gc

import uvicorn

from houselayout_api.app import create_app
from houselayout_api.settings import GatewaySettings
from houselayout_shared.logs import configure_logging

# Longer than a load balancer keeps an idle connection, so that it never sends on one that is closing.
KEEP_ALIVE_S = 75

settings = GatewaySettings.from_environment()
configure_logging(settings.log_level)
app = create_app(settings)
gc.freeze()  # or each full collection would walk every imported object while callers wait
uvicorn.run(
    app,
    host=settings.host,
    port=settings.port,
    log_config=None,
    access_log=False,
    server_header=False,
    timeout_keep_alive=KEEP_ALIVE_S,
    timeout_graceful_shutdown=round(settings.shutdown_grace_s),
)
