import numpy as np
import pytest
import torch

from houselayout.model.progress import silent
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.sightings.objects import Detector, find_objects
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.eyes import projection_of
from houselayout.simulation.rendering import pinhole
from tests.support.photos import photos


def test_missing_weights_are_no_error(monkeypatch, tmp_path):
    monkeypatch.setenv("HOUSELAYOUT_OBJECT_MODEL", str(tmp_path))
    assert Detector.load() is None


@pytest.mark.parametrize(("up", "place"), [((0, -1, 0), (0, 1)), ((1, 0, 0), (-1, 0))], ids=["upright", "on its side"])
def test_a_box_low_in_the_upright_picture_becomes_a_point_below_the_camera(monkeypatch, tmp_path, up, place):
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

    backbone = ResNetConfig(embedding_size=8, hidden_sizes=[8], depths=[1], out_features=["stage1"])
    sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    network = DetrForObjectDetection(DetrConfig(backbone_config=backbone, id2label={0: "cat", 1: "bed"}, **sizes))
    with torch.no_grad():
        for layer, bias in (
            (network.class_labels_classifier, torch.tensor([0.0, 9, 0])),
            (network.bbox_predictor.layers[-1], torch.tensor([0.5, 0.8, 0.3, 0.3]).logit()),
        ):
            layer.weight.zero_()
            layer.bias.copy_(bias)
    network.save_pretrained(tmp_path)
    monkeypatch.setenv("HOUSELAYOUT_OBJECT_MODEL", str(tmp_path))
    camera = Camera("a.jpg", pinhole(96, 96), np.eye(4))
    shot = Shot(photos({"a.jpg": np.zeros((96, 96, 3), np.uint8)}).frames[0], camera)
    view = DepthMap(np.full((96, 96), 2, np.float32), projection_of(camera))
    points, names = find_objects(Detector.load(), [shot], [view], np.array(up, float), 1.0, silent)
    assert names == ("bed",)
    assert points[0] == pytest.approx([*0.8 * np.array(place), 2], abs=0.25)
