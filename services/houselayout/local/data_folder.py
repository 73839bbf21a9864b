"""The folder in which `serve` keeps everything, and the addresses and secrets of its servers."""

import fcntl
import json
import os
import random
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from houselayout_shared.contracts.errors import HouseLayoutError, InvalidRequest

LOOPBACK = "127.0.0.1"
PORTS = range(15_000, 32_000)  # below those that the system gives to outgoing connections
ENVIRONMENT_FILE = "environment.json"


def default_data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "houselayout"


@contextmanager
def claimed(data: Path) -> Iterator[None]:
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (data / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HouseLayoutError("data_in_use", f"Another `houselayout serve` is using {data}.") from None
        yield


def private_folder(path: Path) -> Path:
    """The data folder itself may be one that others can read."""
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, text: str) -> Path:
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(text)
    return draft.replace(path)


def password(data: Path, server: str) -> str:
    """Other users of this machine can reach loopback, so every server has one."""
    path = private_folder(data / "secrets") / server
    return (path if path.exists() else write_private(path, secrets.token_hex(24))).read_text()


def save_environment(data: Path, environment: dict[str, str]) -> None:
    write_private(data / "secrets" / ENVIRONMENT_FILE, json.dumps(environment, indent=1))


def saved_environment(data: Path) -> dict[str, str]:
    try:
        environment: dict[str, str] = json.loads((data / "secrets" / ENVIRONMENT_FILE).read_text())
    except FileNotFoundError:
        raise InvalidRequest("no_service", f"`houselayout serve` has never run with --data {data}.") from None
    return environment


def port_is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def free_ports(count: int) -> list[int]:
    shuffled = random.SystemRandom().sample(PORTS, 20 * count)
    return [port for port in shuffled if port_is_free(port)][:count]
