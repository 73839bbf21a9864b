"""Models with the published ones' architectures and files, a few thousand random weights each."""

import json

import numpy as np
import onnx
import torch
import transformers as hf
from onnx import helper, numpy_helper

CLASSES = dict(enumerate(["wall", "floor", "window ", "bed", "sky"]))
VIT = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


def save_all(root):
    torch.manual_seed(0)
    for save in (depth_anything, oneformer, eomt, segformer, metric3d):
        save(root / save.__name__)
    return root


def depth_anything(folder):
    backbone = hf.Dinov2Config(**VIT, image_size=70, out_indices=[1, 2, 3, 4], reshape_hidden_states=False)
    config = hf.DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=16,
        neck_hidden_sizes=[4, 4, 8, 8],
        fusion_hidden_size=8,
        head_hidden_size=4,
        depth_estimation_type="metric",
        max_depth=20,
    )
    hf.DepthAnythingForDepthEstimation(config).save_pretrained(folder)
    size = {"height": 140, "width": 140}
    hf.DPTImageProcessor(size=size, keep_aspect_ratio=True, ensure_multiple_of=14, **IMAGENET).save_pretrained(folder)


def oneformer(folder):
    stages = ["stage1", "stage2", "stage3", "stage4"]
    backbone = hf.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_features=stages)
    widths = dict.fromkeys(("conv_dim", "mask_dim", "hidden_dim", "dim_feedforward", "encoder_feedforward_dim"), 32)
    config = hf.OneFormerConfig(
        backbone_config=backbone,
        num_queries=4,
        encoder_layers=1,
        decoder_layers=2,
        query_dec_layers=1,
        num_attention_heads=2,
        id2label=CLASSES,
        **widths,
    )
    hf.OneFormerForUniversalSegmentation(config).save_pretrained(folder)
    # As published: the class list lives in another repository.
    processor = {
        "image_processor_type": "OneFormerImageProcessor",
        "processor_class": "OneFormerProcessor",
        "class_info_file": "ade20k_panoptic.json",
        "repo_path": "shi-labs/oneformer_demo",
        "size": {"shortest_edge": 128, "longest_edge": 512},
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(processor | IMAGENET))
    letters = [letter + end for letter in "abcdefghijklmnopqrstuvwxyz" for end in ("", "</w>")]
    words = [*letters, "<|startoftext|>", "<|endoftext|>"]
    (folder / "vocab.json").write_text(json.dumps({word: number for number, word in enumerate(words)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")


def eomt(folder):
    config = hf.EomtConfig(**VIT, image_size=64, num_blocks=1, num_queries=4, id2label=CLASSES)
    hf.EomtForUniversalSegmentation(config).save_pretrained(folder)
    hf.EomtImageProcessor(size={"shortest_edge": 64, "longest_edge": None}, do_split_image=True).save_pretrained(folder)


def segformer(folder):
    config = hf.SegformerConfig(
        depths=[1] * 4, hidden_sizes=[8] * 4, num_attention_heads=[1] * 4, decoder_hidden_size=8, id2label=CLASSES
    )
    hf.SegformerForSemanticSegmentation(config).save_pretrained(folder)
    hf.SegformerImageProcessor(size={"height": 128, "width": 128}).save_pretrained(folder)


def metric3d(folder):
    """The export's interface only: its canonical depth is the red channel over 50."""
    nodes = [
        helper.make_node("Gather", ["pixel_values", "red"], ["reds"], axis=1),
        helper.make_node("Div", ["reds", "fifty"], ["predicted_depth"]),
        helper.make_node("Identity", ["pixel_values"], ["predicted_normal"]),
    ]
    picture, flat = [1, 3, 616, 1064], [1, 616, 1064]
    ends = {"pixel_values": picture, "predicted_depth": flat, "predicted_normal": picture}
    first, *outputs = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dims) for name, dims in ends.items())
    numbers = {"red": np.array(0), "fifty": np.array(50, np.float32)}
    graph = helper.make_graph(
        nodes, "tiny", [first], outputs, [numpy_helper.from_array(v, k) for k, v in numbers.items()]
    )
    (folder / "onnx").mkdir(parents=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "onnx/model.onnx")
