"""Installs programs from conda-forge into the user's cache. Needs no root and no other tool."""

import asyncio
import fcntl
import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from houselayout_shared.contracts.errors import HouseLayoutError

# A data folder can be opened only by the major version of Postgres that made it.
SERVERS = ("postgresql=18", "redis-server=8", "minio-server")


def installed_programs(say: Callable[[str], None]) -> Path:
    """The folder that holds Postgres, Redis and MinIO."""
    return installed(SERVERS, say) / "bin"


def installed(packages: Sequence[str], say: Callable[[str], None]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "houselayout"
    prefix = cache / f"conda-{hashlib.sha256(' '.join(packages).encode()).hexdigest()[:8]}"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / "installed").open("a+") as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        marker.seek(0)
        if not marker.read():
            say(f"Installing {', '.join(packages)} from conda-forge (once)")
            try:
                asyncio.run(_install(packages, prefix))
            except Exception as error:  # rattler's errors share no base class
                raise HouseLayoutError("install_failed", f"Could not install from conda-forge: {error}") from error
            marker.write("\n".join(packages))
    return prefix


async def _install(packages: Sequence[str], prefix: Path) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, show_progress=False)
