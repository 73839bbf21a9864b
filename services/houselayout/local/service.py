"""The gateway, the workers and their servers, started in order, kept running, and stopped in order."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from houselayout.local.daemon import Daemon, stop_together
from houselayout.local.data_folder import LOOPBACK, claimed, port_is_free, save_environment
from houselayout.local.programs import installed_programs
from houselayout.local.servers import local_servers
from houselayout_shared.contracts.errors import HouseLayoutError

KEYS_COMMAND = (sys.executable, "-P", "-m", "houselayout_api.keys")
SHUTDOWN_GRACE_S = 3
STOP_PATIENCE_S = 15
START_PATIENCE_S = 180


@dataclass(frozen=True)
class Service:
    url: str
    daemons: list[Daemon]

    def restart_what_died(self) -> Iterator[Daemon]:
        for daemon in self.daemons:
            if not daemon.running:
                if daemon.process.returncode == os.EX_CONFIG:  # a wrong setting, which no restart mends
                    raise daemon.failure()
                daemon.start()
                yield daemon


@contextmanager
def running_service(data: Path, port: int, say: Callable[[str], None]) -> Iterator[Service]:
    data = data.resolve()
    with claimed(data), ExitStack() as stack:
        if not port_is_free(port):
            raise HouseLayoutError("port_in_use", f"Port {port} is in use. Choose another with --port.")
        servers = local_servers(installed_programs(say), data)
        stack.callback(servers.stop)
        servers.start()
        save_environment(data, servers.environment)

        grace = str(SHUTDOWN_GRACE_S)
        gateway = servers.python("gateway", "houselayout_api", host=LOOPBACK, port=str(port), shutdown_grace_s=grace)
        ours = [gateway]
        for queue in ("gpu", "cpu", "quick"):
            ours.append(servers.python(f"{queue}-worker", "houselayout_workers", queue, shutdown_grace_s=grace))
        stack.callback(stop_together, ours, STOP_PATIENCE_S)
        _accept_first_key(servers.environment, say)
        for daemon in ours:
            daemon.start()
        url = f"http://{LOOPBACK}:{port}"
        wait_until_ready(gateway, url)
        yield Service(url, [*servers.daemons.values(), *ours])


def wait_until_ready(gateway: Daemon, url: str) -> None:
    deadline = time.monotonic() + START_PATIENCE_S
    with httpx.Client(trust_env=False, verify=False) as client:
        while gateway.running and time.monotonic() < deadline:
            try:
                client.get(f"{url}/readyz").raise_for_status()
                return
            except httpx.HTTPError:
                time.sleep(0.1)
    raise gateway.failure()


def interrupt_on_signals() -> None:
    """The first signal raises KeyboardInterrupt. Later ones are ignored, so that stopping is not itself cut short."""
    stop_signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        stop_signals.append(signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in stop_signals:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in stop_signals:
        signal.signal(number, interrupt)


def _accept_first_key(environment: dict[str, str], say: Callable[[str], None]) -> None:
    result = subprocess.run([*KEYS_COMMAND, "first"], env=os.environ | environment, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        raise HouseLayoutError("start_failed", "The first API key could not be set up.")
    if key := result.stdout.strip():
        say(f"Your API key is shown only this once:\n\n    export HOUSELAYOUT_API_KEY={key}\n")
