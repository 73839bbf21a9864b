"""The paper's categories, from the class names of ADE20K, COCO and their like."""

import re
from collections.abc import Mapping

import numpy as np

from houselayout.geometry.arrays import Ints
from houselayout.model.votes import Category

# Whatever is not named here is an object.
NAMES = {
    Category.WALL: "wall, column, pillar",
    Category.FLOOR: "floor, rug, carpet",
    Category.CEILING: "ceiling",
    Category.STAIRS: "stairs, stairway, staircase, step, escalator",
    Category.SURFACE: "door, screen door, cabinet, cupboard, wardrobe, closet, painting, picture, poster, "
    "bulletin board, whiteboard, fireplace, shower, shower curtain",
    Category.WINDOW: "window, windowpane",
    Category.CURTAIN: "curtain, blind, blinds, window blind",
    Category.MIRROR: "mirror",
    Category.OUTDOOR: "sky, building, house, skyscraper, tree, palm, grass, field, earth, land, dirt, gravel, sand, "
    "road, sidewalk, pavement, path, dirt track, fence, mountain, hill, sea, river, lake, terrain, vegetation",
    Category.BED: "bed",
    Category.CAR: "car",
    Category.CHAIR: "chair, swivel chair",
    Category.COUCH: "sofa, couch",
    Category.DINING_TABLE: "dining table",
    Category.MICROWAVE: "microwave",
    Category.OVEN: "oven, stove",
    Category.REFRIGERATOR: "refrigerator",
    Category.SINK: "sink",
    Category.TOILET: "toilet",
    Category.TV: "tv, television, television receiver",
}
_BY_NAME = {name: category for category, names in NAMES.items() for name in names.split(", ")}


def category_of(name: str) -> Category:
    """ADE20K lists synonyms ("blind, screen"), and COCO qualifies with hyphens ("wall-brick", "mirror-stuff")."""
    first = re.split("[,;]", name.lower())[0].strip().replace("_", " ")
    return _BY_NAME.get(first.replace("-", " "), _BY_NAME.get(first.partition("-")[0], Category.OBJECT))


def category_table(names: Mapping[int, str]) -> Ints:
    """Indexed by class number."""
    return np.array([category_of(names.get(number, "")) for number in range(max(names) + 1)], np.uint8)
