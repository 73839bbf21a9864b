import hashlib
import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from houselayout_shared.contracts.uploads import CHUNK_BYTES
from tests.support.deployment import eventually
from tests.support.problems import refusal

pytestmark = pytest.mark.usefixtures("workers")

BIG = random.Random(1).randbytes(2 * CHUNK_BYTES + 1234)


@pytest.fixture(scope="module")
def strict_gateway(deployment):
    gateway = deployment.gateway(max_upload_bytes="100000", max_upload_files="3", max_active_captures="2")
    yield gateway
    gateway.kill()


def hashes(files):
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def received_by_stage(caller, capture_id):
    assert caller.ended(capture_id)["status"] == "succeeded"
    return caller.file(capture_id, "mesh.ply").json()


def start_post(caller, key, length):
    """Sends the headers of an upload, and none of its body."""
    connection = socket.create_connection(("127.0.0.1", caller.client.base_url.port), timeout=60)
    head = f"POST /v1/captures HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {key}\r\nContent-Length: {length}\r\n"
    connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode())
    return connection


def test_files_reach_the_stage_byte_for_byte_and_can_be_fetched_back(caller):
    files = {"Küche 1/图.JPG": b"a", "empty": b"", "walk.mp4": BIG, "a b/c;d.txt": b"--boundary\r\n"}
    response = caller.post(files, options='{"camera_height": 1.63}', reference="job 7")
    assert response.status_code == 202
    capture_id = response.json()["id"]
    assert response.headers["location"] == f"/v1/captures/{capture_id}"
    assert received_by_stage(caller, capture_id) == hashes(files)
    assert caller.file(capture_id, "layout.json").json()["provenance"]["parameters"]["options"] == {
        "camera_height": 1.63
    }
    listed = caller.client.get(f"/v1/captures/{capture_id}/inputs").json()["items"]
    assert listed == [{"path": name, "size": len(content)} for name, content in files.items()]
    for name, content in files.items():
        assert caller.client.get(f"/v1/captures/{capture_id}/inputs/{name}").content == content
    across_chunks = {"Range": f"bytes={CHUNK_BYTES - 9}-{CHUNK_BYTES + 9}"}
    fetched = caller.client.get(f"/v1/captures/{capture_id}/inputs/walk.mp4", headers=across_chunks)
    assert fetched.content == BIG[CHUNK_BYTES - 9 : CHUNK_BYTES + 10]


def test_one_request_takes_5000_files(caller):
    files = {f"images/{number}.jpg": str(number).encode() * 100 for number in range(5000)}
    assert received_by_stage(caller, caller.post(files).json()["id"]) == hashes(files)


def test_an_option_may_be_a_field_of_its_own(caller):
    options = caller.post({"a": b"a"}, camera_height="1.6", options='{"up": "-y"}').json()["options"]
    assert (options["camera_height"], options["up"]) == (1.6, "-y")


@pytest.mark.parametrize(
    "fields", [{"options": "{"}, {"options": '{"camera_height": 163}'}, {"options": "[]"}, {"file": "a"}, {"up": "w"}]
)
def test_a_bad_field_is_refused_and_leaves_nothing(caller, fields):
    assert refusal(caller.post({"a": b"a"}, **fields)) == (422, "invalid_request")
    assert caller.client.get("/v1/captures").json()["items"] == []


@pytest.mark.parametrize("path", ["../a", "a/../../b", "..\\a", "", "/", "a\x00b", "n" * 256, "a/" * 600 + "b"])
def test_a_path_that_could_leave_the_capture_is_refused(caller, path):
    opened = caller.client.post("/v1/uploads", json={"files": [{"path": path, "size": 1}]})
    assert refusal(opened) == (422, "invalid_path")


def test_a_full_path_is_taken_as_relative(caller):
    capture_id = caller.post({"/home/ann/a.jpg": b"a", "./b.jpg": b"b"}).json()["id"]
    assert set(received_by_stage(caller, capture_id)) == {"home/ann/a.jpg", "b.jpg"}


@pytest.mark.parametrize("paths", [("a", "./a"), ("a", "a/b"), ("a/b", "a")])
def test_files_that_would_overwrite_each_other_are_refused(caller, paths):
    assert refusal(caller.post(dict.fromkeys(paths, b"x"))) == (422, "duplicate_path")


def test_a_body_that_is_not_a_whole_form_is_refused(caller):
    cut = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\nhalf of it'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    for content in (cut, b"no form"):
        assert refusal(caller.client.post("/v1/captures", content=content, headers=headers)) == (400, "malformed_body")
    assert refusal(caller.client.post("/v1/captures", json={})) == (415, "not_multipart")


def test_the_usual_slips_with_curl_are_explained(caller):
    without_at_sign = caller.client.post("/v1/captures", files={"files": (None, "walk.mp4")})
    assert (refusal(without_at_sign), "files=@" in without_at_sign.text) == ((422, "invalid_path"), True)
    as_form = caller.client.post("/v1/uploads", content="{}", headers={"Content-Type": "text/plain"})
    assert (refusal(as_form), "application/json" in as_form.text) == ((422, "invalid_request"), True)
    misspelt = caller.client.get("/v1/capture")
    assert (refusal(misspelt), "/openapi.json" in misspelt.text) == ((404, "not_found"), True)


def test_key_and_size_are_checked_before_any_body_is_sent(caller):
    with start_post(caller, "wrong", 10**9) as connection:
        assert connection.recv(12) == b"HTTP/1.1 401"
    with start_post(caller, caller.key, 10**13) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_caller_who_hangs_up_leaves_no_capture_and_no_object(caller, deployment):
    with start_post(caller, caller.key, 10**9) as connection:
        connection.sendall(b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n' + BIG)
        (capture,) = eventually(lambda: caller.client.get("/v1/captures").json()["items"])
        eventually(lambda: deployment.backends.objects.names(capture["id"]))
    eventually(lambda: not caller.client.get("/v1/captures").json()["items"])
    eventually(lambda: not deployment.backends.objects.names(capture["id"]))


def test_limits(deployment, strict_gateway):
    caller = deployment.caller(strict_gateway)
    assert refusal(caller.post({"a": bytes(100_001)})) == (413, "too_large")
    assert refusal(caller.post(dict.fromkeys("abcd", b"x"))) == (413, "too_many_files")
    opened = [
        caller.client.post("/v1/uploads", json={"files": [{"path": "a", "size": size}]}) for size in (100_001, 1, 1, 1)
    ]
    assert [response.status_code for response in opened] == [413, 201, 201, 429]
    assert opened[-1].headers["retry-after"]
    assert deployment.caller(strict_gateway).post({"a": b"a"}).status_code == 202


def test_chunks_come_in_any_order_through_any_gateway(caller, strict_gateway):
    files = {"a/1.png": BIG[:100], "a/2.png": BIG[100:]}
    manifest = [{"path": name, "size": len(content)} for name, content in files.items()]
    upload = caller.client.post("/v1/uploads", json={"files": manifest}).json()
    assert (upload["missing"], upload["chunk_bytes"]) == ([0, 1, 2], CHUNK_BYTES)
    here, there = (f"{url}/v1/uploads/{upload['id']}" for url in (caller.url, strict_gateway.url))

    def put(url, number, **arguments):
        chunk = BIG[number * CHUNK_BYTES : (number + 1) * CHUNK_BYTES]
        return caller.client.put(f"{url}/chunks/{number}", **{"content": chunk, **arguments})

    assert [put(there, 2).status_code, put(here, 0).status_code, put(there, 0).status_code] == [204] * 3
    assert refusal(put(here, 1, content=b"short")) == (422, "wrong_chunk_size")
    assert refusal(put(here, 1, headers={"Content-Digest": "sha-256=:AAAA:"})) == (422, "wrong_digest")
    assert refusal(put(here, 3)) == (404, "not_found")
    assert refusal(caller.client.post(f"{here}/commit")) == (409, "upload_incomplete")
    assert caller.client.get(there).json()["missing"] == [1]
    put(here, 1).raise_for_status()
    assert [caller.client.post(f"{url}/commit").status_code for url in (there, here)] == [202, 202]
    assert refusal(put(here, 2)) == (409, "wrong_status")
    assert received_by_stage(caller, upload["id"]) == hashes(files)
    assert caller.capture(upload["id"])["revision"] == 1


def test_a_repeated_request_gives_one_capture(caller, deployment, gateway):
    key = {"Idempotency-Key": "visit 12"}
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda _: caller.post({"a": b"same"}, key).json()["id"], range(4)))
    assert [{item["id"]} for item in caller.client.get("/v1/captures").json()["items"]] == [ids]
    assert refusal(caller.post({"a": b"else"}, key)) == (422, "idempotency_key_reused")
    assert refusal(caller.post({"a": b"same"}, key, options=json.dumps({"up": "y"}))) == (422, "idempotency_key_reused")
    assert deployment.caller(gateway).post({"a": b"same"}, key).json()["id"] not in ids
