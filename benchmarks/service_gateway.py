"""One gateway on loopback: memory during a large upload, and status latency on a full database.

python -m benchmarks.service_gateway FOLDER [upload] [polling]
"""

import asyncio
import os
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import psutil

from houselayout.local.daemon import Daemon
from houselayout.simulation.building import build
from tests.support.deployment import Caller, deployed

MB = 10**6
UPLOAD_MB = 2000
PHOTOS = 5000
STORED_CAPTURES = 100_000
CLIENTS = 50
POLLING_S = 10
POLL_INTERVALS_S = (1.0, 0.2, 0.0)

FILL = """
WITH made AS (
    INSERT INTO captures (id, organisation, status, progress, revision, finished_at)
    SELECT uuidv7(), %(organisation)s, 'succeeded', 1, 1, now() FROM generate_series(1, %(count)s) RETURNING id
)
INSERT INTO revisions (capture_id, number, origin, corrections, graph, warnings, files)
SELECT id, 1, 'pipeline', '[]', '{}', '[]', (SELECT files FROM revisions LIMIT 1) FROM made RETURNING capture_id
"""


def upload(gateway: Daemon, caller: Caller) -> None:
    def form(files: int) -> Iterator[bytes]:
        block = os.urandom(UPLOAD_MB * MB // PHOTOS)
        for number in range(PHOTOS):
            if number % (PHOTOS // files) == 0:
                yield f'\r\n--b\r\nContent-Disposition: form-data; name="files"; filename="{number}"\r\n\r\n'.encode()
            yield block
        yield b"\r\n--b--\r\n"

    for files in (1, PHOTOS):
        started = time.monotonic()
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        sent = caller.client.post("/v1/captures", content=form(files), headers=headers).raise_for_status()
        seconds = time.monotonic() - started
        status = Path(f"/proc/{gateway.process.pid}/status").read_text()
        peak_mb = int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / MB
        print(f"{UPLOAD_MB} MB as {files} files: {seconds:.1f} s; the gateway's peak memory is {peak_mb:.0f} MB")
        caller.client.delete(sent.headers["location"]).raise_for_status()


def polling(gateway: Daemon, caller: Caller) -> None:
    caller.seeded(build(1, "two-rooms").truth)
    with caller.deployment.backends.database.begin() as db:
        ids = db.exec_driver_sql(FILL, {"organisation": caller.organisation, "count": STORED_CAPTURES}).scalars().all()
        db.exec_driver_sql("ANALYZE")

    async def poll(interval_s: float) -> list[float]:
        """A bare socket, since an HTTP library would take more of the two cores than the gateway does."""
        reader, writer = await asyncio.open_connection("127.0.0.1", caller.client.base_url.port)
        latencies, end = [], time.monotonic() + POLLING_S
        due = time.monotonic() + random.random() * interval_s
        while due < end:
            await asyncio.sleep(due - time.monotonic())
            request = f"GET /v1/captures/{random.choice(ids)} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {caller.key}"
            writer.write(f"{request}\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200")
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            latencies.append(time.monotonic() - due)  # from when it was due, so that a stall counts in full
            due = due + interval_s if interval_s else time.monotonic()
        writer.close()
        return latencies

    async def poll_together(interval_s: float) -> list[float]:
        return [each for client in await asyncio.gather(*(poll(interval_s) for _ in range(CLIENTS))) for each in client]

    process = psutil.Process(gateway.process.pid)
    for interval_s in POLL_INTERVALS_S:
        cpu_s = sum(process.cpu_times()[:2])
        latencies = asyncio.run(poll_together(interval_s))
        cpu_ms = 1000 * (sum(process.cpu_times()[:2]) - cpu_s) / len(latencies)
        percentiles = statistics.quantiles(latencies, n=100)
        print(
            f"{CLIENTS} clients, every {interval_s} s: {len(latencies) / POLLING_S:.0f} answers/s, median"
            f" {1000 * percentiles[49]:.1f} ms, 99% {1000 * percentiles[98]:.1f} ms; gateway CPU {cpu_ms:.2f} ms each"
        )
    for query in ("", "?status=failed", "?reference=none", f"?cursor={ids[100]}"):
        seconds = min(caller.client.get(f"/v1/captures{query}").elapsed.total_seconds() for _ in range(3))
        print(f"GET /v1/captures{query}: {1000 * seconds:.1f} ms")


PARTS = {part.__name__: part for part in (upload, polling)}


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", type=click.Choice(list(PARTS)), nargs=-1)
def main(folder: Path, parts: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as name, deployed(Path(name), tick_s="1") as deployment:
        gateway = deployment.gateway()
        for part in parts or PARTS:
            PARTS[part](gateway, deployment.caller(gateway))


if __name__ == "__main__":
    main()
