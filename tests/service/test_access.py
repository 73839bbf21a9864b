"""Keys, and the wall between organisations."""

import re
import uuid

import httpx
import pytest
from click.testing import CliRunner
from sqlalchemy import select

from houselayout_api import keys as keys_program
from houselayout_shared.backends.tables import keys
from tests.support.problems import refusal

# A valid request for every route that names a capture.
VALUES = {"name": "layout.json", "path": "script.json", "number": "1"}
BODIES = {
    "correct_capture": {"json": {"corrections": [{"op": "set_title", "title": "Mine now"}]}},
    "ask_question": {"json": {"question": "Where is the safe?"}},
    "get_route": {"params": {"from": "a", "to": "b"}},
    "put_chunk": {"content": b"a"},
}
NAMING_NO_CAPTURE = {"create_capture", "open_upload", "list_captures", "get_webhook_secret"}


@pytest.fixture(scope="module")
def routes(gateway):
    """From the OpenAPI document, so that a new route is tested without anyone remembering to."""
    paths = httpx.get(f"{gateway.url}/openapi.json", trust_env=False).json()["paths"]
    found = [(method, path, each["operationId"]) for path in paths for method, each in paths[path].items()]
    return [*(route for route in found if route[1].startswith("/v1/")), ("head", "/v1/captures/{id}/files/{name}", "")]


def call(client, route, capture_id, **headers):
    method, path, name = route
    url = path.format(id=capture_id, **VALUES)
    return client.request(method, url, headers={"If-Match": '"1"', **headers}, **BODIES.get(name, {}))


def test_every_route_needs_a_key(caller, routes):
    assert len(routes) > 15
    for route in routes:
        for authorization in ("", "Bearer", "Bearer hl_wrong", f"Basic {caller.key}"):
            response = call(caller.client, route, uuid.uuid4(), Authorization=authorization)
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), route


def test_to_another_organisation_a_capture_does_not_exist(caller, deployment, gateway, workers, routes):
    done = caller.send(reference="ours")
    caller.ended(done)
    uploading = caller.client.post("/v1/uploads", json={"files": [{"path": "a", "size": 10**7}]}).json()["id"]
    before = caller.client.get("/v1/captures").json()
    stranger = deployment.caller(gateway)
    assert {name for _, path, name in routes if "{id}" not in path} == NAMING_NO_CAPTURE
    for route in (route for route in routes if "{id}" in route[1]):
        unknown = call(stranger.client, route, uuid.uuid4())
        for capture_id in (done, uploading):
            response = call(stranger.client, route, capture_id)
            assert (response.status_code, response.content) == (404, unknown.content), route
    assert stranger.client.get(f"/v1/captures/{done}/files/layout.json?revision=1").status_code == 404
    for parameters in ({}, {"reference": "ours"}, {"status": "succeeded"}, {"cursor": uploading}):
        assert stranger.client.get("/v1/captures", params=parameters).json()["items"] == []
    assert stranger.client.get("/v1/webhook-secret").json() != caller.client.get("/v1/webhook-secret").json()
    assert caller.client.get("/v1/captures").json() == before
    assert deployment.caller(gateway, caller.organisation).client.get("/v1/captures").json() == before


@pytest.fixture
def manage(deployment):
    def run(*arguments, **environment):
        environment = {**deployment.servers.environment, "HOUSELAYOUT_API_KEY": "", **environment}
        return CliRunner().invoke(keys_program.main, arguments, env=environment)

    return run


def accepted(caller, key):
    return caller.client.get("/v1/captures", headers={"Authorization": f"Bearer {key}"}).status_code == 200


def test_a_key_is_created_stored_as_a_hash_and_revoked(caller, deployment, manage):
    key = manage("create", "Müller & Söhne", "the van").stdout.strip()
    assert accepted(caller, key)
    with deployment.backends.database.connect() as db:
        assert key not in repr(db.execute(select(keys)).all())
    key_id = re.search(r"(\d+) .* Müller & Söhne +the van", manage("list").stdout)[1]
    assert manage("revoke", key_id).exit_code == 0
    assert not accepted(caller, key)
    manage("first", HOUSELAYOUT_API_KEY=key)
    assert not accepted(caller, key)
    assert manage("revoke", "999999").exit_code == 2


def test_the_key_from_the_environment_replaces_its_earlier_value(caller, manage):
    for key in ("old", "new"):
        assert manage("first", HOUSELAYOUT_API_KEY=key).output == ""
    assert (accepted(caller, "old"), accepted(caller, "new"), accepted(caller, caller.key)) == (False, True, True)


def test_metrics_are_for_the_operator(caller, deployment):
    through_a_proxy = {"X-Forwarded-For": "192.0.2.1"}
    assert refusal(caller.client.get("/metrics", headers=through_a_proxy)) == (401, "unauthorized")
    guarded = deployment.gateway(metrics_token="scraper")
    assert refusal(caller.client.get(f"{guarded.url}/metrics")) == (401, "unauthorized")
    scraped = caller.client.get(
        f"{guarded.url}/metrics", headers={"Authorization": "Bearer scraper", **through_a_proxy}
    )
    assert "houselayout_queue_depth" in scraped.text
    guarded.kill()
