import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from houselayout.simulation.building import build

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def graph():
    return build(1, "two-rooms").truth


def test_schemathesis_passes(service, workers, graph, tmp_path):
    service.seeded(graph)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "--config-file",
        Path(__file__).with_name("schemathesis.toml"),
    ]
    command += ["run", f"{service.url}/openapi.json", "--header", f"Authorization: Bearer {service.key}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_published_schema_is_current_and_fits_a_real_layout(service, graph):
    served = service.client.get("/schemas/layout.json").json()
    assert json.loads((ROOT / "docs/layout.schema.json").read_text()) == served, (
        "Renew it: python -m houselayout_shared.contracts.schema > docs/layout.schema.json"
    )
    layout = service.file(service.seeded(graph), "layout.json").json()
    jsonschema.validate(layout, served)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**layout, "rooms": [{"id": 1}]}, served)
