import json
import shutil

import numpy as np
import pytest
import torch

from houselayout.model.capture import Frame, Intrinsics
from houselayout.model.views import Camera
from houselayout.model.votes import Category
from houselayout.reconstruction.learned.asking import ask
from houselayout.reconstruction.learned.classes import category_of
from houselayout.reconstruction.learned.engines import load_engines
from houselayout.reconstruction.learned.memory import Ladder
from houselayout.reconstruction.learned.settings import ModelSettings
from houselayout.reconstruction.poses.posed import Shot


def seen(width, height, focal=100.0):
    picture = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)
    return picture, Camera("a", Intrinsics(width, height, focal, focal, width / 2, height / 2), np.eye(4))


def loaded(job, folder):
    engines = load_engines([job], ModelSettings(depth_model=str(folder), label_model=str(folder)))
    return getattr(engines, job), engines.faults.get(job)


@pytest.mark.parametrize("size", [(160, 90), (90, 160)])
def test_depth_anything_gives_metres_for_each_pixel(tiny_models, size):
    model, fault = loaded("depth", tiny_models / "depth_anything")
    assert fault is None
    # An untrained head gives the middle of the model's range of 20 m.
    np.testing.assert_allclose(model(*seen(*size)), np.full(size[::-1], 10), atol=0.1)


@pytest.mark.parametrize("name", ["oneformer", "eomt", "segformer"])
def test_label_models_give_a_category_for_each_pixel(tiny_models, name):
    model, fault = loaded("labels", tiny_models / name)
    assert fault is None
    for size in ((160, 90), (90, 160)):
        labels = model(*seen(*size))
        assert labels.shape == size[::-1]
        assert set(labels.ravel()) <= {Category.WALL, Category.FLOOR, Category.WINDOW, Category.BED, Category.OUTDOOR}


@pytest.mark.parametrize(("width", "height", "zoom"), [(400, 308, 2.0), (154, 308, 2.0), (2128, 400, 0.5)])
def test_metric3d_is_fed_raw_rgb_and_scaled_by_the_resized_focal(tiny_models, width, height, zoom):
    picture, camera = seen(width, height, focal=300)
    picture[..., 0] = 50
    picture[: height // 2, : width // 2, 0] = 200
    depth = loaded("depth", tiny_models / "metric3d")[0](picture, camera)
    wanted = picture[..., 0] / 50 * (300 * zoom / 1000)
    assert np.isclose(depth, wanted, rtol=1e-3).mean() > 0.97
    np.testing.assert_allclose(depth[[0, 0, -1, -1], [0, -1, 0, -1]], wanted[[0, 0, -1, -1], [0, -1, 0, -1]], rtol=1e-3)


@pytest.mark.parametrize(
    ("job", "name", "change", "cause"),
    [
        ("depth", "depth_anything", {"depth_estimation_type": "relative"}, "relative depth"),
        ("labels", "segformer", {"id2label": {n: f"LABEL_{n}" for n in range(5)}}, "no wall and floor"),
        ("labels", "oneformer", {"decoder_layers": 3}, "weights lack"),
        ("depth", "segformer", {}, "Unrecognized configuration"),
    ],
)
def test_an_unsuitable_model_is_refused_with_the_cause(tiny_models, tmp_path, job, name, change, cause):
    config = shutil.copytree(tiny_models / name, tmp_path / name) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    model, fault = loaded(job, config.parent)
    assert model is None
    assert cause in fault


@pytest.mark.parametrize(("job", "name"), [("labels", "oneformer"), ("depth", "depth_anything")])
def test_running_out_of_memory_retries_smaller_and_stays_there(tiny_models, job, name):
    network, widths = loaded(job, tiny_models / name)[0], []
    network.ladder = Ladder([("cpu", 1.0), ("cpu", 0.7), ("cpu", 0.5)])

    def small_card(_model, _args, inputs):
        widths.append(inputs["pixel_values"].shape[-1])
        if len(widths) < 3:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    network.model.register_forward_pre_hook(small_card, with_kwargs=True)
    assert network(*seen(320, 240)).shape == network(*seen(320, 240)).shape == (240, 320)
    assert widths[0] > widths[1] >= widths[2] == widths[3]


def test_other_errors_are_not_retried():
    with pytest.raises(ZeroDivisionError):
        Ladder([0, 1]).run(lambda size: 1 / size)


@pytest.mark.parametrize(
    ("category", "names"),
    [
        (Category.WALL, ["wall", "wall-brick", "column, pillar"]),
        (Category.FLOOR, ["floor-other-merged", "rug", "rug-merged", "floor;flooring"]),
        (Category.WINDOW, ["window ", "windowpane", "window-other"]),
        (Category.CURTAIN, ["blind, screen", "window-blind", "curtain"]),
        (Category.MIRROR, ["mirror", "mirror-stuff"]),
        (Category.STAIRS, ["stairs", "stairway, staircase", "step, stair"]),
        (Category.SURFACE, ["door-stuff", "screen door, screen", "wardrobe, closet, press", "painting, picture"]),
        (Category.OUTDOOR, ["sky-other-merged", "earth, ground", "palm, palm tree"]),
        (Category.TOILET, ["toilet, can, commode, crapper, pot, potty, stool, throne"]),
        (Category.BED, ["bed "]),
        (Category.OBJECT, ["screen", "glass", "stool", "plant", "ceiling fan", "LABEL_3", ""]),
    ],
)
def test_classes_are_mapped_by_name(category, names):
    assert {category_of(name) for name in names} == {category}


@pytest.mark.parametrize("up", [(0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0)])
def test_a_model_sees_each_picture_upright(up):
    picture, camera = seen(64, 48)
    y, x = np.mgrid[-24:24, -32:32]
    picture[..., 0] = 255 * (up[0] * (x + 0.5) + up[1] * (y + 0.5) > 0)  # the upper half of the world is red

    def model(upright, turned):
        assert upright[0, :, 0].all()
        assert not upright[-1, :, 0].any()
        assert (turned.intrinsics.height, turned.intrinsics.width) == upright.shape[:2]
        np.testing.assert_allclose(turned.pose[:3, 1], -np.array(up))
        return upright[..., 1]

    answer = ask(model, Shot(Frame("a", (64, 48), lambda _: picture), camera), np.array(up, float), (64, 48))
    assert np.array_equal(answer, picture[..., 1])
