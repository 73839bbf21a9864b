"""Runs each Dockerfile's own steps in a minimal Debian, starts the three, and sends a capture through them.

For machines without a container engine. Needs root, debootstrap and 20 GB:  python -m deploy.check_images FOLDER
"""

import json
import re
import shutil
import ssl
import subprocess
import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from string import Template

import click

from houselayout.cli.submit import submit_and_report
from houselayout.local.daemon import Daemon
from houselayout.local.data_folder import free_ports
from houselayout.simulation.building import build
from houselayout.simulation.captures import write_building
from houselayout_shared.contracts.options import Options
from tests.support.deployment import Caller, deployed, eventually

REPOSITORY = Path(__file__).parents[1]
BASE_IMAGE, BASE_SUITE = "debian:12-slim", "bookworm"
# The host lends its way to the package registries, and its download cache.
HOST_TRUST = dict.fromkeys(("SSL_CERT_FILE", "PIP_CERT", "NODE_EXTRA_CA_CERTS"), "/etc/host.pem")
ENTER = 'mount --rbind /dev "$0/dev"; mount --rbind /proc "$0/proc"; mount --bind ~/.cache "$0/root/.cache"; exec "$@"'


@dataclass
class Image:
    root: Path
    environment: dict[str, str] = field(default_factory=lambda: {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
    said: dict[str, str] = field(default_factory=lambda: {"USER": "0", "WORKDIR": "/"})

    def build(self, dockerfile: Path) -> None:
        for instruction, text in re.findall(r"^([A-Z]+) (.*)", dockerfile.read_text().replace("\\\n", " "), re.M):
            if instruction == "RUN":
                subprocess.run(self.command(["sh", "-c", re.sub(r"^--mount=\S+", "", text)], HOST_TRUST), check=True)
            elif instruction == "ENV":
                self.environment |= dict(
                    pair.split("=") for pair in Template(text).substitute(self.environment).split()
                )
            elif instruction == "COPY":
                self._copy(text.split()[:-1])
            else:
                self.said[instruction] = text
        assert self.said["FROM"] == BASE_IMAGE

    def command(self, arguments: list[str], more_environment: dict[str, str]) -> list[str]:
        user = self.said["USER"]
        home = "/root" if user == "0" else self.said["WORKDIR"]
        variables = [
            f"{name}={value}" for name, value in ({"HOME": home} | self.environment | more_environment).items()
        ]
        inside = ["env", "-i", "-C", self.said["WORKDIR"], *variables, *arguments]
        chroot = ["chroot", f"--userspec={user}:{user}", str(self.root)]
        return ["unshare", "--mount", "sh", "-ec", ENTER, str(self.root), *chroot, *inside]

    def _copy(self, sources: list[str]) -> None:
        target = self.root / self.said["WORKDIR"].lstrip("/")
        target.mkdir(exist_ok=True)
        if sources == ["."]:
            sources = re.findall(r"^!(.*)", (REPOSITORY / ".dockerignore").read_text(), re.M)
        # Tracked files only, as in a fresh clone.
        listed = subprocess.run(["git", "archive", "HEAD", *sources], cwd=REPOSITORY, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", target], input=listed.stdout, check=True)


def built_image(folder: Path, name: str) -> Image:
    base = folder / "base"
    if not base.exists():
        subprocess.run(["debootstrap", "--variant=minbase", BASE_SUITE, base], stdout=subprocess.DEVNULL, check=True)
    shutil.rmtree(folder / name, ignore_errors=True)
    subprocess.run(["cp", "-a", base, folder / name], check=True)
    image = Image(folder / name)
    shutil.copy("/etc/hosts", image.root / "etc/hosts")
    shutil.copy(ssl.get_default_verify_paths().cafile, image.root / "etc/host.pem")
    (image.root / "root/.cache").mkdir()
    image.build(REPOSITORY / f"deploy/{name}.Dockerfile")
    return image


def succeeds(command: list[str]) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(folder: Path) -> None:
    images = {name: built_image(folder, name) for name in ("gateway", "gpu-worker", "cpu-worker")}
    with tempfile.TemporaryDirectory(dir=folder) as work, deployed(Path(work)) as deployment:
        (port,) = free_ports(1)
        settings = deployment.servers.environment | {"HOUSELAYOUT_HOST": "127.0.0.1", "HOUSELAYOUT_PORT": str(port)}
        del settings["HOUSELAYOUT_SCRATCH_DIR"]
        for arguments in (["python", "-m", "houselayout_migrations"], ["houselayout", "keys", "list"]):
            subprocess.run(images["gateway"].command(arguments, settings), check=True)
        starts = [(image, json.loads(image.said["CMD"])) for image in images.values()]
        for image, arguments in [*starts, (images["cpu-worker"], ["python", "-m", "houselayout_workers", "quick"])]:
            command = image.command([*json.loads(image.said["ENTRYPOINT"]), *arguments], settings)
            deployment.started.append(Daemon(arguments[-1], command, folder / "logs"))
            deployment.started[-1].start()
            check = image.command(["sh", "-c", image.said["HEALTHCHECK"].partition("CMD ")[2]], settings)
            eventually(partial(succeeds, check))

        caller = Caller(deployment, f"http://127.0.0.1:{port}", "images")
        write_building(build(1, "two-rooms"), Path(work), ["mesh.ply"])
        submit_and_report(caller.url, caller.key, Path(work, "mesh.ply"), Path(work, "out"), Options(), None)
        (capture,) = caller.client.get("/v1/captures").json()["items"]
        edits = {"corrections": [{"op": "set_title", "title": "Checked"}]}
        caller.client.post(
            f"/v1/captures/{capture['id']}/corrections", json=edits, headers={"If-Match": "1"}
        ).raise_for_status()
        caller.client.get("/review/vendor/three.js").raise_for_status()
    print("The three images install, start, pass their health checks, and lay out and correct a capture.")


if __name__ == "__main__":
    main()
