"""Sends the outbox, by the Standard Webhooks specification. A webhook arrives at least once, always with one id."""

import base64
import hmac
import logging
import ssl
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

import httpx
from sqlalchemy import Engine, Row, delete, func, select, update

from houselayout_shared.backends.tables import organisations, outbox
from houselayout_shared.backends.tallies import count_event
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.logs import logging_job
from houselayout_shared.settings import Settings
from houselayout_shared.webhook_targets import allowed_addresses, allowed_url, resolve

HOUR_S = 3600
RETRY_AFTER_S = (5, 60, 300, 1800, 2 * HOUR_S, 5 * HOUR_S, 10 * HOUR_S, 14 * HOUR_S, 20 * HOUR_S, 24 * HOUR_S)
TIMEOUT = httpx.Timeout(15, connect=5)
CLAIMED_FOR = timedelta(minutes=2)

Webhook = Row[*tuple[Any, ...]]

logger = logging.getLogger(__name__)


def deliver_due(settings: Settings, database: Engine) -> None:
    while webhook := _claim(database):
        with logging_job(webhook.capture_id):
            try:
                status = _send(settings, webhook)
            except (httpx.HTTPError, OSError, UnicodeError, InvalidRequest) as error:
                logger.warning("a webhook could not be sent", extra={"cause": str(error)})
                status = 0
            _record(database, webhook, status)


def _claim(database: Engine) -> Webhook | None:
    due = select(outbox.c.id).where(outbox.c.due_at <= func.now()).order_by(outbox.c.due_at).limit(1)
    with database.begin() as db:
        return db.execute(
            update(outbox)
            .where(outbox.c.id == due.with_for_update(skip_locked=True).correlate(None).scalar_subquery())
            .where(organisations.c.name == outbox.c.organisation)
            .values(tries=outbox.c.tries + 1, due_at=func.now() + CLAIMED_FOR)
            .returning(outbox, organisations.c.webhook_secret)
        ).one_or_none()


def _send(settings: Settings, webhook: Webhook) -> int:
    """Connects to the very address that was checked, and follows no redirect."""
    url = allowed_url(webhook.url, settings.webhook_hosts)
    headers = {"Host": url.netloc.decode(), "Content-Type": "application/json", **_signed(webhook)}
    server_name = {"sni_hostname": url.raw_host.decode()}
    with httpx.Client(timeout=TIMEOUT, trust_env=False, verify=ssl.create_default_context()) as client:

        def post(address: object) -> int:
            target = url.copy_with(host=str(address))
            with client.stream("POST", target, content=webhook.body, headers=headers, extensions=server_name) as answer:
                return answer.status_code

        *others, last = allowed_addresses(url, settings.webhook_private_networks, resolve)
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return post(address)
        return post(last)


def _signed(webhook: Webhook) -> dict[str, str]:
    message_id, timestamp = f"msg_{webhook.id.hex}", str(int(time.time()))
    secret = base64.b64decode(webhook.webhook_secret.removeprefix("whsec_"))
    signature = base64.b64encode(hmac.digest(secret, f"{message_id}.{timestamp}.{webhook.body}".encode(), "sha256"))
    return {"webhook-id": message_id, "webhook-timestamp": timestamp, "webhook-signature": f"v1,{signature.decode()}"}


def _record(database: Engine, webhook: Webhook, status: int) -> None:
    if httpx.codes.is_success(status):
        result = "delivered"
    else:
        result = "abandoned" if status == httpx.codes.GONE or webhook.tries > len(RETRY_AFTER_S) else "retried"
    with database.begin() as db:
        if result == "retried":
            due_at = func.now() + timedelta(seconds=RETRY_AFTER_S[webhook.tries - 1])
            db.execute(update(outbox).where(outbox.c.id == webhook.id).values(due_at=due_at))
        else:
            db.execute(delete(outbox).where(outbox.c.id == webhook.id))
        count_event(db, "webhooks", result)
    logger.info("webhook", extra={"result": result, "status": status, "tries": webhook.tries})
