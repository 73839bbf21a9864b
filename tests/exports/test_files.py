"""The exported files, read back with other programs' readers."""

import json
import math
import random
import struct
from itertools import combinations
from xml.etree import ElementTree

import ezdxf
import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.util.shape
import numpy as np
import pypdfium2
import pytest
import trimesh

from houselayout.corrections.applying import apply
from houselayout.exports.areas.report import measure_areas
from houselayout.exports.plan.drawing import draw_levels
from houselayout.exports.plan.marks import Layer, Text, strokes_of
from houselayout.exports.storeys import cut_storeys
from houselayout.model.interior import Interior
from houselayout.model.reshaping import moved_graph
from houselayout.pipeline.export import export
from houselayout_shared.contracts.corrections import RenameLevel, RenameRoom, SetPlanUnits, SetTitle
from houselayout_shared.contracts.scene_graph import SceneGraph
from tests.exports import validators
from tests.exports.houses import AWKWARD_NAMES, paper_house, simulated

SVG = "{http://www.w3.org/2000/svg}"


def exported(graph, folder):
    export(graph, folder)
    return folder


def pdf_text(folder):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(folder / "plan.pdf")]


def gltf_nodes(folder):
    data = (folder / "layout.glb").read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["nodes"]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    return exported(paper_house(), tmp_path_factory.mktemp("house"))


def test_every_file_is_written_and_the_layout_reads_back(house):
    names = "areas.csv areas.json layout.glb layout.ifc layout.json plan-L0.svg plan-L1.svg plan.dxf plan.pdf"
    assert sorted(path.name for path in house.iterdir()) == names.split()
    assert SceneGraph.model_validate_json((house / "layout.json").read_bytes()) == paper_house()


def test_simulated_buildings_pass_the_validators_and_agree_on_areas(house, tmp_path):
    folders = [house, *(exported(simulated(seed), tmp_path / str(seed)) for seed in range(6))]
    assert validators.gltf_faults([folder / "layout.glb" for folder in folders]) == [[]] * len(folders)
    for folder in folders:
        assert validators.dxf_faults(folder / "plan.dxf") == []
        assert validators.ifc_faults(folder / "layout.ifc", rules=folder == house) == []
        assert validators.area_disagreement(folder) < 0.001


def test_the_model_nests_is_y_up_and_has_its_doors_cut_out(house):
    nodes = gltf_nodes(house)
    parents = {nodes[child]["name"]: node["name"] for node in nodes for child in node.get("children", [])}
    assert (parents["living-0"], parents["living"], parents["L0"]) == ("living", "L0", "layout")
    meshes = trimesh.load(house / "layout.glb").geometry
    assert meshes["living-0"].area == pytest.approx(6.9 * 2.5 - 1 * 2 - 1.5 * 1.2, abs=1e-3)
    assert meshes["garage-3"].area == pytest.approx(6 * 2.5 - 0.9 * 2, abs=1e-3)
    assert np.allclose(meshes["attic-floor"].face_normals, (0, 1, 0))
    assert np.allclose(meshes["living-0"].face_normals, (0, 0, -1))


def test_ifc_solids_have_the_volumes_worked_out_on_paper(house):
    model, settings = ifcopenshell.open(house / "layout.ifc"), ifcopenshell.geom.settings()

    def volume(*elements):
        shapes = [ifcopenshell.geom.create_shape(settings, element) for element in elements]
        return pytest.approx(sum(ifcopenshell.util.shape.get_volume(shape.geometry) for shape in shapes), rel=2e-3)

    named = {element.Name: element for element in model.by_type("IfcProduct")}
    assert volume(named["partition"]) == 0.1 * (6 * 2.5 - 0.9 * 2)
    assert volume(named["attic"]) == 10 * 6 * 2 - 3 * 3 - 4 * 3
    below = [wall for wall in model.by_type("IfcWall") if not wall.Name.startswith("attic")]
    assert volume(*below) == (10.6 * 6.6 - 41.11 - 18) * 2.5 - 0.18 - 0.3 * (2 + 1.8)
    assert {boundary.RelatingSpace.Name for boundary in named["partition"].ProvidesBoundaries} == {"living", "garage"}
    assert named["d1"].FillsVoids[0].RelatingOpeningElement.VoidsElements[0].RelatingBuildingElement.Name == "partition"


def test_dxf_has_units_and_true_dimensions(house):
    drawing = ezdxf.readfile(house / "plan.dxf")
    assert drawing.header["$INSUNITS"] == 6
    lengths = {round(dimension.get_measurement(), 3) for dimension in drawing.modelspace().query("DIMENSION")}
    assert lengths == {10.6, 6.6, 10, 6.9, 6, 3}


def test_the_plan_is_at_its_stated_scale(house):
    page = ElementTree.parse(house / "plan-L0.svg").getroot()
    assert "1:50 on A4" in page.itertext()
    assert (page.get("width"), page.get("viewBox")) == ("297mm", "0 0 297 210")
    a, b, c, d, e, f = map(float, page.get("data-page-from-layout").split())
    assert (a, b, c, d) == pytest.approx((20, 0, 0, -20))
    assert page.find(f".//{SVG}path[@data-id='garage']").get("d").startswith(f"M{7 * a + e:.3f} {f:.3f}")
    assert pypdfium2.PdfDocument(house / "plan.pdf")[0].get_size() == pytest.approx((841.9, 595.3), abs=0.1)


def test_the_pdf_has_a_page_for_each_level_then_the_working(house):
    below, above, *areas = pdf_text(house)
    assert all(
        words in below for words in ("Living room", "41.11 m²", "UP", "SCALE ASSUMED", "thicknesses are assumed")
    )
    assert all(words in above for words in ("Open to below", "DN", "2 m", "H 0.50 to 3.50 m"))
    assert all(words in "".join(areas) for words in ("Calculated following WoFlV", "71.15 m²", "ASSUMED"))


def test_imperial_plans(tmp_path):
    below, *_ = pdf_text(exported(apply(paper_house(), [SetPlanUnits(units="imperial")]), tmp_path))
    assert all(words in below for words in ("194 sq ft", "9'-10\" \N{MULTIPLICATION SIGN} 19'-8\"", "= 1'-0\""))
    assert "m²" not in below


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_names_stay_text(name, tmp_path):
    edits = [RenameRoom(room="attic", name=name), RenameLevel(level="L1", name=name), SetTitle(title=name)]
    folder = exported(apply(paper_house(), edits), tmp_path)
    page = ElementTree.parse(folder / "plan-L1.svg")
    assert name in [text.text for text in page.iter(f"{SVG}text")]
    assert not list(page.iter(f"{SVG}script"))
    assert name in pdf_text(folder)[1]
    assert any(name in text.plain_text() for text in ezdxf.readfile(folder / "plan.dxf").modelspace().query("TEXT"))
    assert name in [space.LongName for space in ifcopenshell.open(folder / "layout.ifc").by_type("IfcSpace")]
    assert name in [node["extras"].get("name") for node in gltf_nodes(folder)]
    rows = validators.csv_rows(folder)
    assert name in [row["name"].removeprefix("'") for row in rows]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


@pytest.mark.parametrize("seed", range(6))
def test_no_text_overlaps_other_text_or_a_wall(seed):
    graph = apply(simulated(seed), [SetPlanUnits(units=("metric", "imperial")[seed % 2])])
    interior = Interior(graph)
    storeys = cut_storeys(interior)
    drawings = draw_levels(interior, storeys, measure_areas(interior, storeys))
    for storey in storeys:
        marks = strokes_of(drawings.levels[storey.level.id])
        texts = [mark for mark in marks if isinstance(mark, Text) and mark.layer is not Layer.TAG]
        assert sum(text.layer is Layer.NAME for text in texts) >= len(storey.rooms)
        assert [(a.text, b.text) for a, b in combinations(texts, 2) if a.box.intersects(b.box)] == []
        assert [text.text for text in texts if text.box.intersects(storey.masonry)] == []


def test_a_turned_building_is_drawn_square_and_keeps_its_place_in_cad(tmp_path):
    cos, sin = math.cos(0.5), math.sin(0.5)
    graph = moved_graph(paper_house(), lambda p: (cos * p[0] - sin * p[1], sin * p[0] + cos * p[1], p[2]))
    assert "10.60" in pdf_text(exported(graph, tmp_path))[0]
    outline = ezdxf.readfile(tmp_path / "plan.dxf").modelspace().query('LWPOLYLINE[layer=="A-AREA"]')[1]
    assert np.allclose(outline.get_points("xy"), graph.rooms[1].footprint.outer)


def test_an_unseen_wall_is_drawn_apart(tmp_path):
    surfaces = [s.model_copy(update={"observed": float(s.id != "garage-1")}) for s in paper_house().surfaces]
    folder = exported(paper_house().model_copy(update={"surfaces": surfaces}), tmp_path)
    (outline,) = ezdxf.readfile(folder / "plan.dxf").modelspace().query('LWPOLYLINE[layer=="A-WALL-INFR"]')
    assert np.ptp(outline.get_points("xy"), axis=0) == pytest.approx((0.3, 6.6), abs=0.01)
    assert "Wall inferred, not seen" in pdf_text(folder)[0]
    assert trimesh.load(folder / "layout.glb").geometry["garage-1"].visual.material.name == "inferred"


@pytest.mark.parametrize("seed", range(4))
def test_a_ragged_graph_still_exports(seed, tmp_path):
    dice = random.Random(seed)
    graph = moved_graph(simulated(seed), lambda point: tuple(value + dice.gauss(0, 0.01) for value in point))
    some = {
        part: [one for one in getattr(graph, part) if dice.random() > 0.3] for part in ("walls", "surfaces", "voids")
    }
    folder = exported(graph.model_copy(update=some), tmp_path)
    assert validators.ifc_faults(folder / "layout.ifc") == []
    assert validators.area_disagreement(folder) < 0.001
