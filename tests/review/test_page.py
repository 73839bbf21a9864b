import io
import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from playwright.sync_api import expect

from houselayout.local.daemon import stop_together
from houselayout_shared.contracts.scene_graph import Notice
from tests.exports.houses import AWKWARD_NAMES, paper_house

PHONE = {"width": 390, "height": 780}
WARNING = "<b>Part</b> of the garage was not seen."


def sign_in(page, key, capture=""):
    page.goto(f"/#{capture}")
    page.get_by_label("API key").fill(key)
    press(page, "Continue")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def revise(page, name, revision):
    press(page, name)
    expect(page.get_by_text(f"Revision {revision}.")).to_be_visible()
    expect(page.locator(".review")).to_have_attribute("aria-busy", "false")


def click_plan(page, x, y):
    expect(page.locator("svg .wall")).to_be_visible()
    script = "(g, [x, y]) => new DOMPoint(x, y).matrixTransform(g.getScreenCTM()).toJSON()"
    point = page.locator("svg > g").last.evaluate(script, [x, y])
    page.mouse.click(point["x"], point["y"])


def pixels(page):
    return np.asarray(Image.open(io.BytesIO(page.locator(".picture").screenshot())).convert("RGB")).astype(int)


@pytest.fixture
def capture(service):
    scan = trimesh.creation.box(bounds=[(0, 0, 0), (10, 6, 2.5)]).export(file_type="ply")
    graph = paper_house().model_copy(update={"warnings": [Notice(code="partial", message=WARNING)]})
    return service.seeded(graph, {"mesh.ply": scan})


def test_a_dropped_capture_is_followed_to_its_end_after_a_wrong_key(page, service, deployment):
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("key")
    page.get_by_label("API key").fill(service.key)
    press(page, "Continue")
    drop = """(zone, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "script.json"));
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.locator(".drop").evaluate(drop, json.dumps({"gpu": ["fail"], "seconds": 1.5}))
    expect(page.get_by_role("status")).to_contain_text("0%")
    worker = deployment.stand_in_worker("gpu")
    try:
        expect(page.get_by_role("status")).to_contain_text("Acting on gpu")
        expect(page.get_by_text("The model's weights are missing.")).to_be_visible()
    finally:
        stop_together([worker], 0)
    page.get_by_role("link", name="All captures").click()
    expect(page.get_by_role("link", name="script.json")).to_be_visible()


def test_the_model_is_turned_level_by_level_and_its_rooms_renamed(page, service, capture):
    sign_in(page, service.key, capture)
    expect(page.get_by_text(WARNING)).to_be_visible()
    press(page, "Level 1")
    upstairs = pixels(page)
    assert (np.abs(upstairs - upstairs[0, 0]).max(axis=-1) > 20).mean() > 0.05
    page.mouse.move(300, 400)
    page.mouse.down()
    page.mouse.move(340, 440)
    page.mouse.up()
    assert (pixels(page) != upstairs).mean() > 0.05
    page.locator("canvas").click(position={"x": 520, "y": 420})
    expect(page.locator(".selection h2")).to_have_text("Bedroom53.00 m²")
    name = " ".join(AWKWARD_NAMES)
    page.get_by_label("Name", exact=True).fill(name)
    revise(page, "Save", 2)
    press(page, "Plan")
    expect(page.locator(".selection h2")).to_have_text(f"{name}53.00 m²")
    expect(page.locator("svg")).to_contain_text("<script>alert(1)</script>")
    assert page.locator("main script, svg script").count() == 0
    with page.expect_download() as download:
        press(page, "areas.csv")
    assert download.value.path().read_bytes() == service.file(capture, "areas.csv", revision=2).content


def test_the_plan_lies_over_the_scan_and_takes_corrections(page, service, capture):
    sign_in(page, service.key, capture)
    press(page, "Plan")
    press(page, "Measure")
    click_plan(page, 8.5, 0.05)
    click_plan(page, 8.8, 5.93)
    expect(page.locator(".selection h2")).to_have_text("Measured6.00 m")
    page.get_by_label("True length").fill("6.6")
    revise(page, "Rescale", 2)
    expect(page.locator("svg")).to_contain_text("21.78 m²")
    expect(page.locator("svg image")).to_be_attached()
    red, green, _ = np.moveaxis(pixels(page), -1, 0)
    columns = np.flatnonzero((red - green > 70).sum(axis=0) > 100)
    rooms = page.locator("svg .room").bounding_box()
    assert (columns[0], columns[-1]) == pytest.approx((rooms["x"], rooms["x"] + rooms["width"]), abs=3)
    revise(page, "Undo", 3)
    click_plan(page, 6.95, 4)
    page.get_by_label("Away from").fill("9")
    press(page, "Move")
    expect(page.get_by_role("alert")).to_contain_text("would overlap")
    revise(page, "Add door here", 4)
    assert len(service.file(capture, "layout.json").json()["doors"]) == 3


def test_on_a_phone_another_persons_change_is_not_overwritten(page, service, capture):
    page.set_viewport_size(PHONE)
    sign_in(page, service.key, capture)
    press(page, "Garage")
    theirs = {"corrections": [{"op": "rename_room", "room": "garage", "name": "Workshop " + "x" * 70}]}
    service.client.post(f"/v1/captures/{capture}/corrections", json=theirs, headers={"If-Match": '"1"'})
    revise(page, "Save", 2)
    expect(page.get_by_role("alert")).to_contain_text("Someone else")
    expect(page.locator(".selection h2")).to_contain_text("Workshop")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
