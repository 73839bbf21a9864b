from datetime import timedelta
from ipaddress import ip_address, ip_network

import pytest
from sqlalchemy import func, select, update
from standardwebhooks import Webhook

from houselayout_shared.backends.tables import outbox
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.webhook_targets import allowed_addresses, allowed_url
from tests.support.deployment import eventually
from tests.support.problems import refusal

HOSTS = ["hooks.example.com", "*.client.example"]
PUBLIC = "93.184.216.34"


def checked(url, *addresses, networks=()):
    """A pure function of its arguments: the resolver is a fake, and nothing is sent."""
    found = [ip_address(address) for address in addresses]
    return allowed_addresses(allowed_url(url, HOSTS), [ip_network(each) for each in networks], lambda host: found)


@pytest.mark.parametrize(
    "url", ["https://hooks.example.com/a?b", "https://HOOKS.example.com:8443", "https://a.client.example"]
)
def test_a_listed_public_host_is_allowed(url):
    assert checked(url, PUBLIC) == [ip_address(PUBLIC)]


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com",
        "https://hooks.example.com.other.example",
        "https://otherclient.example",
        "https://hooks.example.com@other.example",
        "https://user:word@hooks.example.com",
        "https://other.example/#hooks.example.com",
        "https://hooks.example.com:99999",
        "http://hooks.example.com",
        "ftp://hooks.example.com",
        "https://[",
        "",
    ],
)
def test_any_other_url_is_refused(url):
    with pytest.raises(InvalidRequest):
        checked(url, PUBLIC)


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.0.9",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.9",
        "::1",
        "fd00::1",
        "::ffff:10.1.2.3",
        "64:ff9b::a01:203",
    ],
)
def test_a_listed_host_that_resolves_inwards_is_refused(address):
    with pytest.raises(InvalidRequest):
        checked("https://hooks.example.com", PUBLIC, address)


def test_the_operator_can_open_a_private_network():
    assert checked("http://hooks.example.com", "10.1.2.3", networks=["10.1.0.0/16"])
    with pytest.raises(InvalidRequest):
        checked("http://hooks.example.com", "10.2.2.3", networks=["10.1.0.0/16"])


def test_no_host_is_allowed_by_default():
    with pytest.raises(InvalidRequest):
        allowed_url("https://hooks.example.com", [])


def hurry_until_the_outbox_is_empty(deployment, capture_id):
    """Brings retries forward, but not a try that is under way."""
    ours = outbox.c.capture_id == capture_id
    waiting = outbox.c.due_at.between(func.now(), func.now() + timedelta(seconds=61))

    def empty():
        with deployment.backends.database.begin() as db:
            db.execute(update(outbox).where(ours, waiting).values(due_at=func.now()))
            return not db.execute(select(outbox).where(ours)).all()

    eventually(empty)


def test_a_webhook_is_signed_and_tried_until_it_is_taken(caller, deployment, workers, listener):
    listener.answers = [(500, b""), (307, b""), (204, b"")]
    capture_id = caller.send(webhook_url=listener.url, reference='"job" 7 é')
    caller.ended(capture_id)
    hurry_until_the_outbox_is_empty(deployment, capture_id)
    verifier = Webhook(caller.client.get("/v1/webhook-secret").json()["secret"])
    assert [path for path, _, _ in listener.received] == ["/hook"] * 3
    assert len({headers["webhook-id"] for _, headers, _ in listener.received}) == 1
    for _, headers, body in listener.received:
        event = verifier.verify(body, headers)
        assert event["type"] == "capture.succeeded"
        assert event["data"] == {"id": capture_id, "status": "succeeded", "reference": '"job" 7 é', "error": None}


def test_a_receiver_that_is_gone_is_left_alone(caller, deployment, workers, listener):
    listener.answers = [(410, b"")]
    capture_id = caller.send({"gpu": ["need_height"]}, webhook_url=listener.url)
    caller.ended(capture_id)
    hurry_until_the_outbox_is_empty(deployment, capture_id)
    ((_, _, body),) = listener.received
    assert b"capture.rejected" in body


def test_an_unlisted_host_is_refused_with_the_upload(caller):
    assert refusal(caller.post({"a": b"a"}, webhook_url="http://127.0.0.2/")) == (422, "webhook_not_allowed")
