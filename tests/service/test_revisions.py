"""Corrections, routes and questions over HTTP, through the real warm worker."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from houselayout.simulation.building import build
from tests.support.problems import refusal


@pytest.fixture(scope="module")
def graph():
    return build(1, "two-rooms").truth


@pytest.fixture
def capture_id(service, graph):
    return service.seeded(graph, {"mesh.ply": b"the scan"})


def rename(service, capture_id, room, name, revision):
    headers = {"If-Match": revision} if revision else {}
    body = {"corrections": [{"op": "rename_room", "room": room, "name": name}]}
    return service.client.post(f"/v1/captures/{capture_id}/corrections", json=body, headers=headers)


def first_rooms_name(service, capture_id, **parameters):
    return service.file(capture_id, "layout.json", **parameters).json()["rooms"][0]["name"]


def test_a_correction_makes_a_revision_and_the_old_one_stays(service, graph, capture_id):
    name = '"Küche" <script> 厨房\'; --'
    before = service.client.get(f"/v1/captures/{capture_id}")
    corrected = rename(service, capture_id, graph.rooms[0].id, name, before.headers["etag"])
    assert (corrected.status_code, corrected.headers["etag"]) == (201, '"2"')
    assert corrected.json()["files"] == before.json()["files"]
    assert first_rooms_name(service, capture_id) == name
    assert "厨房" in service.file(capture_id, "areas.csv").text
    assert service.file(capture_id, "mesh.ply").content == b"the scan"
    assert first_rooms_name(service, capture_id, revision=1) is None

    undone = service.client.post(f"/v1/captures/{capture_id}/revisions/1/restore", headers={"If-Match": '"2"'})
    assert (undone.status_code, first_rooms_name(service, capture_id)) == (201, None)
    listed = service.client.get(f"/v1/captures/{capture_id}/revisions").json()["items"]
    assert [(each["number"], each["origin"]) for each in listed] == [(1, "pipeline"), (2, "correction"), (3, "restore")]
    assert listed[1]["corrections"] == [{"op": "rename_room", "room": graph.rooms[0].id, "name": name}]


def test_of_two_people_who_saw_one_revision_only_one_changes_it(service, graph, capture_id):
    with ThreadPoolExecutor() as pool:
        answers = {name: pool.submit(rename, service, capture_id, graph.rooms[0].id, name, '"1"') for name in "ab"}
    statuses = {answer.result().status_code: name for name, answer in answers.items()}
    assert set(statuses) == {201, 412}
    assert first_rooms_name(service, capture_id) == statuses[201]
    assert service.capture(capture_id)["revision"] == 2


def test_a_refused_correction_changes_nothing(service, graph, capture_id):
    room = graph.rooms[0].id
    assert refusal(rename(service, capture_id, room, "a", None)) == (428, "if_match_required")
    assert refusal(rename(service, capture_id, room, "a", '"7"')) == (412, "stale_revision")
    assert refusal(rename(service, capture_id, room, "a\x00", '"1"')) == (422, "invalid_request")
    unknown = rename(service, capture_id, "attic", "a", '"1"')
    assert refusal(unknown) == (422, "unknown_room")
    assert "attic" in unknown.json()["detail"]
    assert service.capture(capture_id)["revision"] == 1


def test_a_route_follows_the_latest_revision(service, graph, capture_id):
    start, goal = (room.id for room in graph.rooms)
    rename(service, capture_id, start, "Snug", '"1"').raise_for_status()
    route = service.client.get(f"/v1/captures/{capture_id}/route", params={"from": "Snug", "to": goal}).json()
    assert route["rooms"] == [start, goal]
    assert route["steps"]


def test_files_have_their_types(service, capture_id):
    names = service.capture(capture_id)["files"]
    types = {name.rpartition(".")[2]: service.file(capture_id, name).headers["content-type"] for name in names}
    assert types == {
        "csv": "text/csv; charset=utf-8",
        "dxf": "image/vnd.dxf",
        "glb": "model/gltf-binary",
        "ifc": "application/x-step",
        "json": "application/json",
        "pdf": "application/pdf",
        "ply": "application/octet-stream",
        "svg": "image/svg+xml",
    }


def test_a_question_goes_to_the_operators_chat_model(service, deployment, graph, capture_id, listener):
    path, question = f"/v1/captures/{capture_id}/questions", {"question": "How do I get across?"}
    assert refusal(service.client.post(path, json=question)) == (409, "no_chat_model")

    rooms = [room.id for room in graph.rooms]
    completion = {"choices": [{"message": {"content": json.dumps({"answer": "", "rooms": rooms})}}]}
    listener.answers = [(200, json.dumps(completion).encode()), (500, b"")]
    own_queue = {"redis_url": deployment.settings.redis_url.get_secret_value() + "/1"}
    gateway = deployment.gateway(**own_queue)
    worker = deployment.worker("quick", chat_url=listener.url, chat_model="stand-in", **own_queue)
    assert service.client.post(gateway.url + path, json=question).json()["route"]["rooms"] == rooms
    assert refusal(service.client.post(gateway.url + path, json=question)) == (502, "chat_model_failed")
    gateway.kill()
    worker.kill()


def test_the_gateway_does_not_wait_for_ever_for_a_worker(service, deployment, capture_id):
    gateway = deployment.gateway(
        call_timeout_s="0.2", redis_url=deployment.settings.redis_url.get_secret_value() + "/2"
    )
    unanswered = service.client.get(f"{gateway.url}/v1/captures/{capture_id}/route?from=a&to=b")
    assert refusal(unanswered) == (504, "no_answer")
    gateway.kill()


def test_the_review_page_needs_no_key(service):
    page = service.client.get("/", headers={"Authorization": ""}, follow_redirects=True)
    assert (page.status_code, page.url.path) == (200, "/review/")
    assert "default-src 'self'" in page.headers["content-security-policy"]
