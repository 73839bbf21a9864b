"""Several methods, scored on the same buildings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from houselayout.evaluation.entities import Layout, Prediction
from houselayout.evaluation.predictions import find_prediction
from houselayout.evaluation.scores import Scores, score
from houselayout.evaluation.truths import find_truths
from houselayout.model.progress import Progress, silent
from houselayout_shared.contracts.errors import InvalidRequest


@dataclass
class Standing:
    scenes: dict[str, Scores] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # scenes with no prediction, scored as an empty one


def compare(
    truth_path: Path,
    methods: Mapping[str, Path],
    capture: str | None = None,
    scenes: Sequence[str] = (),
    join: bool = False,
    progress: Progress = silent,
) -> dict[str, Standing]:
    truths = find_truths(truth_path, capture)
    if unknown := [scene for scene in scenes if scene not in truths]:
        raise InvalidRequest("no_such_scene", f"{truth_path} has no scene {unknown[0]}. It has {', '.join(truths)}.")
    chosen = list(dict.fromkeys(scenes or truths))
    standings = {name: Standing() for name in methods}
    for index, scene in enumerate(chosen):
        progress(f"scoring {scene}", index / len(chosen))
        truth = truths[scene]()
        for name, path in methods.items():
            prediction = find_prediction(path, scene, truth, only_scene=len(chosen) == 1)
            if prediction is None:
                standings[name].missing.append(scene)
            standings[name].scenes[scene] = score(truth, prediction or Prediction(Layout()), join)
    for name, standing in standings.items():
        if standing.missing == chosen:
            example = f"{chosen[0]}/layout.json, {chosen[0]}.txt or {chosen[0]}.json"
            raise InvalidRequest("no_prediction", f"{methods[name]} holds no prediction, such as {example}.")
    return standings
