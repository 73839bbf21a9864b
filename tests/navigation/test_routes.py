import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import pytest
from shapely import LineString

from houselayout.corrections.applying import apply
from houselayout.exports.storeys import cut_storeys
from houselayout.geometry.regions import minus, union
from houselayout.model.interior import Interior
from houselayout.navigation.chat import ChatModel
from houselayout.navigation.questions import answer
from houselayout.navigation.routing import find_route
from houselayout_shared.contracts.corrections import AddDoor, RemoveDoor, RenameRoom, RetypeRoom
from houselayout_shared.contracts.errors import HouseLayoutError, InvalidRequest
from tests.exports.houses import paper_house, simulated


def test_a_route_goes_through_the_door_and_up_the_stairs():
    route = find_route(paper_house(), "Garage", "bedroom")
    assert (route.rooms, route.through) == (["garage", "living", "attic"], ["d1", "st1"])
    assert route.waypoints[0] == pytest.approx((8.5, 3, 0))
    assert route.waypoints[-1][2] == 2.6
    assert "to the door to Living room, turn right and go through" in route.steps[1]
    assert route.steps[2].endswith("and go up to Bedroom on Level 1.")
    assert "go down to Living room" in find_route(paper_house(), "attic", "garage").steps[1]


def test_the_shorter_of_two_doors_is_taken():
    graph = apply(paper_house(), [AddDoor(wall="partition", at=(7, 3.8))])
    route = find_route(graph, "garage", "living")
    assert route.through == ["d3"]
    assert route.length < find_route(paper_house(), "garage", "living").length


@pytest.mark.parametrize("seed", range(6))
def test_routes_cross_no_wall_and_are_as_long_either_way(seed):
    graph = simulated(seed)
    there, back = (find_route(graph, graph.rooms[a].id, graph.rooms[b].id) for a, b in ((1, -1), (-1, 1)))
    assert there.length == pytest.approx(back.length)
    for storey in cut_storeys(Interior(graph)):
        walls = minus(storey.masonry, union(gap.cut for gap in storey.gaps))
        for start, end in pairwise(there.waypoints):
            if abs(start[2] - storey.level.elevation) + abs(end[2] - storey.level.elevation) < 0.1:
                assert not walls.intersects(LineString([start[:2], end[:2]]))


@pytest.mark.parametrize(
    ("edits", "goal", "code"),
    [
        ([], "sauna", "unknown_room"),
        ([RemoveDoor(door="d1")], "attic", "no_route"),
        ([RetypeRoom(room="living", type="bedroom")], "bedroom", "ambiguous_room"),
    ],
)
def test_refusals(edits, goal, code):
    with pytest.raises(InvalidRequest) as refusal:
        find_route(apply(paper_house(), edits), "garage", goal)
    assert refusal.value.code == code


@pytest.fixture(scope="module")
def stand_in():
    class Completions(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.asked = self.path, self.headers["Authorization"], body
            self.send_response(200 if server.reply else 500)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": server.reply}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Completions) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def ask(stand_in, reply, graph=None):
    stand_in.reply = reply
    chat = ChatModel(f"http://127.0.0.1:{stand_in.server_port}/v1", "small", "secret")
    return answer(graph or paper_house(), "How do I get upstairs from the garage?", chat)


def test_the_model_gets_the_graph_and_its_route_gets_waypoints(stand_in):
    graph = apply(paper_house(), [RenameRoom(room="attic", name='主卧 "1"')])
    reply = ask(stand_in, 'Here:\n```json\n{"answer": "Up.", "rooms": ["garage", "living", "attic"]}\n```', graph)
    assert (reply.route, reply.corrected) == (find_route(graph, "garage", "attic"), False)
    path, authorisation, body = stand_in.asked
    assert (path, authorisation, body["model"]) == ("/v1/chat/completions", "Bearer secret", "small")
    building = json.loads(body["messages"][1]["content"].splitlines()[0].removeprefix("Building: "))
    assert building["links"] == [["attic", "living", "stair"], ["garage", "living", "door"]]
    assert building["rooms"][2]["name"] == '主卧 "1"'


def test_a_route_through_a_ceiling_is_replaced(stand_in):
    reply = ask(stand_in, '{"answer": "Take the ladder.", "rooms": ["garage", "attic"]}')
    assert (reply.route.rooms, reply.corrected) == (["garage", "living", "attic"], True)
    assert "ladder" not in reply.answer


def test_a_question_that_asks_no_way_has_no_route(stand_in):
    reply = ask(stand_in, '{"answer": "Three rooms.", "rooms": []}')
    assert (reply.answer, reply.route) == ("Three rooms.", None)


@pytest.mark.parametrize("reply", ["", "Turn left.", '{"answer": "", "rooms": ["garage", "sauna"]}'])
def test_a_model_that_fails_is_reported(stand_in, reply):
    with pytest.raises(HouseLayoutError) as failure:
        ask(stand_in, reply)
    assert failure.value.code == "chat_model_failed"
