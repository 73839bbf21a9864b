"""What kind of building to make, drawn from a seed or chosen."""

from dataclasses import dataclass, replace
from random import Random
from typing import Literal, get_args

from houselayout_shared.contracts.errors import InvalidRequest

Finish = Literal["textured", "plain", "repeating"]
StairKind = Literal["straight", "l", "u", "spiral", "winder"]
Feature = Literal[
    "split-level",
    "gallery",
    "mezzanine",
    "double-height",
    "l-outline",
    "l-room",
    "corridor",
    "diagonal",
    "out-of-square",
    "open-plan",
    "sloped",
    "stepped",
    "beams",
    "pillars",
    "shut-doors",
    "mirrors",
    "clutter",
    "chimneys",
]
STAIR_KINDS: tuple[StairKind, ...] = get_args(StairKind)
FEATURES: tuple[Feature, ...] = get_args(Feature)
SECTIONS = FEATURES[:4]  # ways to stack rooms; a building has at most one
SECTION_CHANCE = 0.45
FEATURE_CHANCE = 0.3
USUAL_LEVELS = (1, 2, 2, 3)
CAPTURES = ("cloud.laz", "cloud.ply", "mesh.ply", "rgbd", "posed", "photos", "unordered", "panoramas", "video.mp4")


@dataclass(frozen=True)
class Design:
    levels: int = 1
    stair: StairKind = "straight"
    features: frozenset[Feature] = frozenset()
    rooms: Literal[1, 2] | None = None  # a small flat of this many rooms, instead of a house
    furnished: bool = True

    def __post_init__(self) -> None:
        sections = self.features.intersection(SECTIONS)
        if len(sections) > 1:
            raise InvalidRequest("invalid_design", f"Choose only one of {', '.join(sorted(sections))}.")
        if self.levels not in _levels_for(self.features):
            allowed = " or ".join(map(str, _levels_for(self.features)))
            raise InvalidRequest("invalid_design", f"Such a building has {allowed} levels, not {self.levels}.")

    def __str__(self) -> str:
        stair = [f"{self.stair} stair"] * (self.levels > 1)
        return ", ".join([f"{self.levels} level{'s' * (self.levels > 1)}", *stair, *sorted(self.features)])


def draw_design(
    seed: int, levels: int | None = None, stair: StairKind | None = None, features: frozenset[Feature] | None = None
) -> Design:
    """A house. Whatever is not given is drawn at random."""
    rng = Random(seed)
    if features is None:
        section = frozenset([rng.choice(SECTIONS)])
        features = section if rng.random() < SECTION_CHANCE and levels in (None, *_levels_for(section)) else frozenset()
        levels = levels or rng.choice([n for n in USUAL_LEVELS if n in _levels_for(features) and (n > 1 or not stair)])
        others = (feature for feature in FEATURES if feature not in SECTIONS and (feature != "corridor" or levels == 1))
        features |= {feature for feature in others if rng.random() < FEATURE_CHANCE}
    allowed = [n for n in USUAL_LEVELS if n in _levels_for(features)]
    if stair and len(allowed) > 1:
        allowed = [n for n in allowed if n > 1]
    design = Design(levels or (min(allowed) if "corridor" in features else rng.choice(allowed)), features=features)
    if "split-level" in features:
        return design
    return replace(design, stair=stair or rng.choice(STAIR_KINDS))


def _levels_for(features: frozenset[Feature]) -> tuple[int, ...]:
    if features & {"split-level", "mezzanine"}:
        return (2,)
    return (2, 3) if features & {"gallery", "double-height"} else (1, 2, 3)


PRESETS = {"one-room": Design(rooms=1), "two-rooms": Design(rooms=2)}
