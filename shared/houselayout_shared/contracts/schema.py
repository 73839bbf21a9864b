"""The JSON Schema of `layout.json`. Run as a module, it prints docs/layout.schema.json."""

import json
from typing import Any

from houselayout_shared.contracts.scene_graph import SceneGraph


def layout_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **SceneGraph.model_json_schema()}


if __name__ == "__main__":
    print(json.dumps(layout_schema(), indent=2))
