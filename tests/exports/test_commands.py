"""`houselayout export`, `correct` and `route`."""

import json

import pytest
from click.testing import CliRunner

from houselayout.cli.main import main
from houselayout.model.results import replacing_results
from tests.exports.houses import paper_house
from tests.support.recordings import put


@pytest.fixture
def result(tmp_path):
    (tmp_path / "layout.json").write_text(paper_house().model_dump_json())
    return tmp_path


def run(*words, **options):
    return CliRunner().invoke(main, list(map(str, words)), **options)


def test_export_in_feet_to_another_folder(result):
    assert run("export", result, "--imperial", "-o", result / "us").exit_code == 0
    assert "sq ft" in (result / "us" / "plan-L0.svg").read_text()


def test_a_folder_whose_name_is_not_utf_8(result):
    assert run("correct", result, "set_title", "title=x", "-o", result / "K\udcfcche").exit_code == 0


def test_corrections_keep_the_earlier_layouts(result):
    door = ["add_door", "wall=partition", "at=7,4", "swing.hinge=end", "swing.into=garage"]
    assert run("correct", result, "rename_room", "room=attic", "name=12, a=b", *door).exit_code == 0
    listed = json.dumps([{"op": "set_grade", "level": "L0", "grade": "below"}])
    assert run("correct", result, "--file", "-", input=listed).exit_code == 0
    layout = json.loads((result / "layout.json").read_bytes())
    assert (layout["rooms"][2]["name"], layout["levels"][0]["grade"]) == ("12, a=b", "below")
    assert layout["doors"][2]["swing"] == {"hinge": "end", "into": "garage"}
    assert (result / "revisions" / "1.json").read_text() == paper_house().model_dump_json()
    assert (result / "revisions" / "2.json").exists()
    assert run("export", result / "revisions" / "1.json", "-o", result).exit_code == 0
    assert json.loads((result / "revisions" / "3.json").read_bytes()) == layout


def test_another_result_in_the_output_folder_leaves_nothing_stale(result):
    (result / "mesh.ply").write_text("this scan")
    for name in ("layout.json", "mesh.ply", "cameras.json", "plan-L7.svg", "plan-L0-for-client.svg"):
        put(result / "other" / name, "earlier")
    assert run("export", result, "-o", result / "other").exit_code == 0
    earlier = {path.name for path in (result / "other").rglob("*.*") if path.read_bytes() == b"earlier"}
    assert earlier == {"1.json", "plan-L0-for-client.svg"}
    assert (result / "other" / "mesh.ply").read_text() == "this scan"


def test_going_back_to_a_revision_keeps_the_scan(result):
    scan = [put(result / name, "this scan") for name in ("mesh.ply", "cameras.json")]
    assert run("correct", result, "set_title", "title=Mill Lane").exit_code == 0
    assert run("export", result / "revisions" / "1.json", "-o", result).exit_code == 0
    assert all(file.exists() for file in scan)


def test_a_new_run_keeps_the_layout_that_was_corrected(result):
    assert run("correct", result, "set_title", "title=Mill Lane").exit_code == 0
    with replacing_results(result / "scan.laz", result) as folder:
        put(folder / "layout.json", "{}")
    assert "Mill Lane" in (result / "revisions" / "2.json").read_text()


def test_a_layout_that_lacks_a_room_is_refused(result):
    (result / "layout.json").write_text(paper_house().model_copy(update={"rooms": []}).model_dump_json())
    outcome = run("export", result)
    assert (outcome.exit_code, "refers to 'attic'" in outcome.output) == (2, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["correct", "set_title", "title=x", "remove_door", "door=d9"], "Correction 2 (remove_door)"),
        (["correct", "move_wall", "wall=partition", "room=living"], "distance: Field required"),
        (["correct", "paint"], "rename_room"),
        (["route", "garage", "sauna"], "attic (Bedroom)"),
        (["route", "--ask", "Where is the attic?"], "HOUSELAYOUT_CHAT_URL"),
    ],
)
def test_bad_requests_exit_2_with_the_cause_and_change_nothing(result, words, cause):
    outcome = run(words[0], result, *words[1:], env={"HOUSELAYOUT_CHAT_URL": ""})
    assert outcome.exit_code == 2
    assert cause in outcome.output
    assert [path.name for path in result.iterdir()] == ["layout.json"]


def test_route_as_text_and_as_json(result):
    assert "4. You are in Bedroom." in run("route", result, "garage", "attic").output
    assert json.loads(run("route", result / "layout.json", "garage", "attic", "--json").output)["through"] == [
        "d1",
        "st1",
    ]
