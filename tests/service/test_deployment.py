"""What can be checked without a container engine or a cluster. deploy/check_images.py goes further."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from houselayout.local.programs import installed
from houselayout_api.settings import GatewaySettings
from houselayout_workers.settings import WorkerSettings

ROOT = Path(__file__).parents[2]
PASSWORDS = {"POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b", "MINIO_PASSWORD": "c"}
SETTINGS = {f"HOUSELAYOUT_{name.upper()}" for name in GatewaySettings.model_fields | WorkerSettings.model_fields}


@pytest.fixture(scope="module")
def tools():
    return installed(["docker-compose", "kustomize"], print)


def compose_config(tools, environment):
    program = next(path for path in tools.rglob("docker-compose") if path.is_file())
    command = [program, "--env-file", "deploy/example.env", "--profile", "gpu", "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("left_out", PASSWORDS)
def test_compose_has_no_default_secret(tools, left_out):
    result = compose_config(tools, {name: value for name, value in PASSWORDS.items() if name != left_out})
    assert result.returncode != 0
    assert left_out in result.stderr


def test_compose_publishes_only_the_gateway_and_checks_every_service(tools):
    services = json.loads(compose_config(tools, PASSWORDS).stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]
    assert services["gpu-worker"]["profiles"] == ["gpu"]
    for name in ("postgres", "minio"):
        assert services[name]["volumes"][0]["type"] == "volume"
    for service in services.values():
        if "build" in service:
            dockerfile = (ROOT / service["build"]["dockerfile"]).read_text()
            assert "\nUSER 10001\n" in dockerfile
            assert "\nHEALTHCHECK " in dockerfile
        else:
            assert service["healthcheck"]["test"]


def test_kubernetes_manifests_are_valid_and_scale_apart(tools, tmp_path):
    built = subprocess.run(
        [tools / "bin/kustomize", "build", ROOT / "deploy/kubernetes"], capture_output=True, check=True
    )
    (tmp_path / "all.yaml").write_bytes(built.stdout)
    subprocess.run(
        [Path(sys.executable).with_name("kubernetes-validate"), "--strict", tmp_path / "all.yaml"], check=True
    )
    resources = list(yaml.safe_load_all(built.stdout))
    scaled = {each["spec"]["scaleTargetRef"]["name"] for each in resources if each["kind"] == "HorizontalPodAutoscaler"}
    assert scaled == {"gateway", "gpu-worker", "cpu-worker"}
    for pod in (each["spec"]["template"]["spec"] for each in resources if each["kind"] == "Deployment"):
        (container,) = pod["containers"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert container["envFrom"]
        assert container["livenessProbe"]


def test_deployments_use_only_real_settings_and_the_manual_lists_them_all():
    def named_in(*paths):
        return {name for path in paths for name in re.findall(r"HOUSELAYOUT_[A-Z0-9_]+", path.read_text())}

    files = [*ROOT.glob("deploy/*.Dockerfile"), *ROOT.glob("deploy/kubernetes/*"), ROOT / "docker-compose.yml"]
    assert named_in(*files) <= SETTINGS
    assert named_in(ROOT / "docs/operations.md") >= SETTINGS
