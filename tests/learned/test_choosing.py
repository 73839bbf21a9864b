import json
import os
import socket
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from houselayout.cli.main import main
from houselayout.reconstruction.learned import engines as loading
from houselayout.reconstruction.learned import settings, weights
from houselayout.reconstruction.learned.engines import Engines, load_engines
from houselayout.reconstruction.learned.settings import ModelSettings
from houselayout.reconstruction.learned.weights import ModelUnavailable
from houselayout_workers.models import prepare_models


def gpu(monkeypatch, gib):
    for module in (settings, loading):
        monkeypatch.setattr(module, "gpu_memory_gib", lambda: gib)


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def silent_hub(hub_cache, monkeypatch):
    """Takes connections and never answers, as a firewall that drops packets seems to."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr(weights, "hf_hub_url", lambda *_: f"http://127.0.0.1:{server.getsockname()[1]}/")
        monkeypatch.setattr(weights, "HUB_PATIENCE_S", 0.3)
        yield


def cached(hub_cache, name, folder):
    repository = hub_cache / f"models--{name.replace('/', '--')}"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("0" * 40)
    (repository / "snapshots").mkdir()
    (repository / "snapshots" / ("0" * 40)).symlink_to(folder)


@pytest.mark.parametrize(("gib", "size", "downloads"), [(0, "tiny", False), (4, "tiny", True), (24, "large", True)])
def test_sizes_suit_the_device(monkeypatch, gib, size, downloads):
    gpu(monkeypatch, gib)
    assert ModelSettings().candidates("labels")[0].endswith(size)
    assert ModelSettings().downloads("labels") == downloads


def test_a_gpu_uses_the_small_model_if_only_that_is_downloaded(monkeypatch, silent_hub, hub_cache, tiny_models):
    gpu(monkeypatch, 24)
    cached(hub_cache, settings.SMALL_LABEL_MODEL, tiny_models / "oneformer")
    start = time.monotonic()
    engines = load_engines(["depth"])
    assert time.monotonic() - start < 5
    assert "the model hub did not give it" in engines.for_result()["depth_model"]
    engines = load_engines()
    assert engines.labels
    assert engines.splats
    assert engines.for_result()["segmentation"] == settings.SMALL_LABEL_MODEL


def test_without_weights_nothing_heavy_is_imported(hub_cache):
    script = (
        "import sys; from houselayout.reconstruction.learned import engines, sensed; engines.load_engines();"
        "sys.exit(str({'transformers', 'nerfstudio', 'onnxruntime'} & set(sys.modules)))"
    )
    environment = os.environ | {"HOUSELAYOUT_DOWNLOAD_MODELS": "false"}
    assert subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True).stderr == b"set()\n"


def test_a_failing_engine_ends_a_job_only_if_it_is_required():
    engines = Engines(names={"depth": "some/model"})
    with engines.attempting("depth"):
        raise RuntimeError("/srv/models/a broke\nat length")
    assert engines.for_result() == {"depth_model": "some/model: not used, as ... broke"}
    with pytest.raises(ModelUnavailable, match="it broke"), Engines(required=("depth",)).attempting("depth"):
        raise RuntimeError("it broke")


def test_a_worker_logs_its_models_and_refuses_to_start_without_required_ones(hub_cache, monkeypatch, caplog):
    monkeypatch.setenv("HOUSELAYOUT_DOWNLOAD_MODELS", "false")
    monkeypatch.setenv("HOUSELAYOUT_SPLATS", "false")
    with caplog.at_level("INFO"):
        prepare_models()
    assert "not downloaded" in caplog.records[-1].depth
    monkeypatch.setenv("HOUSELAYOUT_REQUIRE_MODELS", "depth, labels")
    with pytest.raises(SystemExit):
        prepare_models()
    assert "HOUSELAYOUT_REQUIRE_MODELS has depth" in caplog.records[-1].cause


def test_the_models_command_checks_folders(tiny_models):
    chosen = {
        "HOUSELAYOUT_DEPTH_MODEL": str(tiny_models / "metric3d"),
        "HOUSELAYOUT_LABEL_MODEL": str(tiny_models / "segformer"),
        "HOUSELAYOUT_SPLATS": "false",
    }
    result = CliRunner().invoke(main, ["models", "--json"], env=chosen)
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["labels"].startswith("segformer, on ")


@pytest.mark.parametrize(
    ("variable", "value", "status", "words"),
    [
        ("DEPTH_MODEL", "/no/such/folder", 1, "holds no weights"),
        ("DEPTH_MODEL", "not a name", 1, "not a name: not used"),
        ("DEPTH_MODEL", "some/model", 1, "the model hub did not give it"),
        ("REQUIRE_MODELS", "everything", 2, "HOUSELAYOUT_REQUIRE_MODELS"),
        ("REQUIRE_MODELS", "labels", 1, "switched off"),
    ],
)
def test_the_models_command_names_what_is_wrong(silent_hub, variable, value, status, words):
    off = {"HOUSELAYOUT_DEPTH_MODEL": "none", "HOUSELAYOUT_LABEL_MODEL": "none", "HOUSELAYOUT_SPLATS": "false"}
    result = CliRunner().invoke(main, ["models"], env=off | {f"HOUSELAYOUT_{variable}": value})
    assert (result.exit_code, words in result.output) == (status, True), result.output


def test_the_doctor_passes_what_works_and_fails_untrained_models(tiny_models, monkeypatch):
    monkeypatch.setattr("houselayout.simulation.trials.PICTURES", 2)
    chosen = {
        "HOUSELAYOUT_DEPTH_MODEL": str(tiny_models / "depth_anything"),
        "HOUSELAYOUT_LABEL_MODEL": str(tiny_models / "segformer"),
        "HOUSELAYOUT_SPLATS": "false",
    }
    result = CliRunner().invoke(main, ["doctor"], env=chosen)
    verdicts = dict(line.split()[:2] for line in result.stdout.partition("room:\n")[2].splitlines())
    assert verdicts == {"Layout": "ok", "Stereo": "ok", "Depth": "FAILED", "Labels": "FAILED"}, result.output
    assert result.exit_code == 1
