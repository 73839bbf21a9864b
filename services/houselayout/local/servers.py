"""Postgres, Redis and MinIO on loopback, kept in a data folder."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from houselayout.local.daemon import Daemon, stop_together
from houselayout.local.data_folder import LOOPBACK, free_ports, password, private_folder, write_private
from houselayout.local.postgres import database_url, postgres

S3_USER = "houselayout"
STOP_PATIENCE_S = 10
POLL_S = 0.05


@dataclass(frozen=True)
class Servers:
    daemons: dict[str, Daemon]
    environment: dict[str, str]  # by which the gateway and the workers find them
    logs: Path

    def start(self) -> None:
        """Returns once the database and the bucket are ready for use."""
        for daemon in self.daemons.values():
            daemon.start()
        migrations = self.python("migrations", "houselayout_migrations")
        migrations.start()
        try:
            self._wait_for(migrations)
        finally:
            migrations.kill()

    def stop(self) -> None:
        stop_together(self.daemons.values(), STOP_PATIENCE_S)

    def python(self, name: str, module: str, *arguments: str, **settings: str) -> Daemon:
        """One of our own programs, set up to use these servers. -P keeps it from importing from the working folder."""
        own = {f"HOUSELAYOUT_{setting.upper()}": value for setting, value in settings.items()}
        return Daemon(name, [sys.executable, "-P", "-m", module, *arguments], self.logs, self.environment | own)

    def _wait_for(self, migrations: Daemon) -> None:
        while True:
            try:
                if migrations.process.wait(POLL_S):
                    raise migrations.failure()
                return
            except subprocess.TimeoutExpired:
                for daemon in self.daemons.values():
                    if not daemon.running:
                        raise daemon.failure() from None


def local_servers(programs: Path, data: Path) -> Servers:
    postgres_port, redis_port, minio_port = free_ports(3)
    logs = private_folder(data / "logs")
    daemons = [
        postgres(programs, data, postgres_port),
        _redis(programs, data, redis_port),
        _minio(programs, data, minio_port),
    ]
    environment = {
        "HOUSELAYOUT_DATABASE_URL": database_url(data, postgres_port),
        "HOUSELAYOUT_REDIS_URL": f"redis://:{password(data, 'redis')}@{LOOPBACK}:{redis_port}",
        "HOUSELAYOUT_S3_URL": f"http://{LOOPBACK}:{minio_port}",
        "HOUSELAYOUT_S3_ACCESS_KEY": S3_USER,
        "HOUSELAYOUT_S3_SECRET_KEY": password(data, "minio"),
        "HOUSELAYOUT_SCRATCH_DIR": str(data / "scratch"),
    }
    return Servers({daemon.name: daemon for daemon in daemons}, environment, logs)


def _redis(programs: Path, data: Path, port: int) -> Daemon:
    """It holds only wake-ups, so it saves nothing."""
    lines = [f"bind {LOOPBACK}", f"port {port}", f"requirepass {password(data, 'redis')}", 'save ""']
    config = write_private(data / "secrets/redis.conf", "\n".join(lines))
    command = [str(programs / "redis-server"), str(config), "--dir", str(data / "secrets")]
    return Daemon("redis", command, data / "logs", {"LC_ALL": "C"})


def _minio(programs: Path, data: Path, port: int) -> Daemon:
    environment = {
        "MINIO_ROOT_USER": S3_USER,
        "MINIO_ROOT_PASSWORD": password(data, "minio"),
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    options = ["--quiet", "--address", f"{LOOPBACK}:{port}", "--certs-dir", str(data / "secrets/minio-certificates")]
    command = [str(programs / "minio"), "server", *options, str(private_folder(data / "objects"))]
    return Daemon("minio", command, data / "logs", environment)
