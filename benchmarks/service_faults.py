"""Sends small captures through two gateways and two layout workers while processes are killed, and counts losses.

python -m benchmarks.service_faults FOLDER [--captures 100] [--stand-in]
"""

import collections
import hashlib
import itertools
import random
import signal
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path

import click
import psutil

from houselayout.client.connection import Connection
from houselayout.client.submitting import submit
from houselayout.local.daemon import Daemon
from houselayout.model.progress import silent
from houselayout.simulation.building import build
from houselayout.simulation.captures import write_building
from houselayout_shared.backends.queue import JOB_QUEUES, wake_worker
from houselayout_shared.contracts.captures import Capture
from houselayout_shared.contracts.uploads import Order
from tests.support.deployment import Deployment, deployed

CLIENTS = 24  # enough that a worker is always killed with a job in hand
LEASE_S = "5"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--captures", default=100)
@click.option("--fault-every", default=4, help="Finished captures between faults, so that the pace suits any machine")
@click.option("--stand-in", is_flag=True, help="Run the tests' stand-in for the pipeline, which takes no time")
def main(folder: Path, captures: int, fault_every: int, stand_in: bool) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as name, deployed(Path(name), lease_s=LEASE_S) as deployment:
        work = Path(name)
        write_building(build(1, "one-room"), work / "site", ["cloud.laz"])
        gateways = [deployment.gateway() for _ in range(2)]
        start_worker = deployment.stand_in_worker if stand_in else deployment.worker
        workers = [start_worker(queue) for queue in ("gpu", "cpu", "cpu")]
        caller = deployment.caller(gateways[0])

        def send(number: int) -> Capture:
            connection = Connection(gateways[number % 2].url, caller.key)
            connection.patience_s = 120
            return submit(connection, work / "site/cloud.laz", work / f"out/{number}", Order(), silent)

        started = time.monotonic()
        with ThreadPoolExecutor(CLIENTS) as pool:
            sent = [pool.submit(send, number) for number in range(captures)]
            victims = [*gateways, *workers, *deployment.servers.daemons.values()]
            faults = break_things(deployment, victims, sent, fault_every)
        seconds = time.monotonic() - started

        errors = [repr(error) for future in sent if (error := future.exception())]
        stored = (
            Connection(caller.url, caller.key).request("GET", "/v1/captures", params={"limit": 200}).json()["items"]
        )
        metrics = Connection(caller.url, caller.key).request("GET", "/metrics").text.splitlines()
        models = collections.Counter(
            hashlib.sha256(path.read_bytes()).digest() for path in work.glob("out/*/layout.glb")
        )
    left = [each.pid for each in psutil.process_iter(["cmdline", "cwd"]) if name in str(each.info)]
    print(f"{captures} captures in {seconds:.0f} s, under {faults.total()} faults: {dict(faults)}")
    print(f"lost: {len(errors)} {errors[:3]}")
    print(
        "stored (status, revision):", dict(collections.Counter((each["status"], each["revision"]) for each in stored))
    )
    print(f"downloaded layout.glb: {models.total()}, of which distinct: {len(models)}; processes left: {len(left)}")
    print(
        *(
            line
            for line in metrics
            if line.startswith(("houselayout_outcomes", "houselayout_crashes", "houselayout_lost"))
        ),
        sep="\n",
    )


def break_things(
    deployment: Deployment, victims: list[Daemon], sent: list[Future[Capture]], every: int
) -> collections.Counter[str]:
    """Kills each process in turn and starts it again, and repeats every wake-up five times."""
    faults: collections.Counter[str] = collections.Counter()
    in_turn = itertools.cycle(random.Random(0).sample(victims, len(victims)))
    for victim, _ in zip(in_turn, itertools.islice(as_completed(sent), every, None, every), strict=False):
        for queue in JOB_QUEUES * 5:
            wake_worker(deployment.backends.queue, queue)
        # Postgres crashes on SIGQUIT; SIGKILL would leave its backends running.
        victim.process.send_signal(signal.SIGQUIT if victim.name == "postgres" else signal.SIGKILL)
        victim.process.wait()
        time.sleep(1)
        victim.start()
        faults[victim.name.partition("-")[0]] += 1
    return faults


if __name__ == "__main__":
    main()
