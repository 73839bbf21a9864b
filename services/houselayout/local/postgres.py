"""A private Postgres cluster."""

import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path

from houselayout.local.daemon import Daemon
from houselayout.local.data_folder import LOOPBACK, password
from houselayout_shared.contracts.errors import HouseLayoutError

USER = "houselayout"


def postgres(programs: Path, data: Path, port: int) -> Daemon:
    as_user, owner = _ordinary_user()
    cluster = data / "postgres"
    if not cluster.exists():
        _create_cluster([*as_user, str(programs / "initdb")], data, owner).rename(cluster)
    if cluster.stat().st_uid != owner:
        for path in (cluster, *cluster.rglob("*")):
            os.chown(path, owner, -1)
    options = {"listen_addresses": LOOPBACK, "port": port, "unix_socket_directories": "", "max_connections": 200}
    command = [*as_user, str(programs / "postgres"), "-D", str(cluster)]
    command += [f"--{name}={value}" for name, value in options.items()]
    return Daemon("postgres", command, data / "logs", {"LC_ALL": "C"}, stop_signal=signal.SIGINT)


def database_url(data: Path, port: int) -> str:
    return f"postgresql://{USER}:{password(data, 'postgres')}@{LOOPBACK}:{port}/postgres"


def _create_cluster(initdb: list[str], data: Path, owner: int) -> Path:
    """Under another name until it is whole."""
    draft = data / "postgres.new"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    os.chown(draft, owner, -1)
    password(data, "postgres")
    options = [f"--username={USER}", f"--pwfile={data / 'secrets/postgres'}", "--auth=scram-sha-256"]
    result = subprocess.run(
        [*initdb, *options, "--encoding=UTF8", "--locale=C", str(draft)], capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise HouseLayoutError("start_failed", f"Postgres could not be set up in {data}:\n{result.stderr}")
    return draft


def _ordinary_user() -> tuple[list[str], int]:
    """Postgres refuses to run as root. Gives the command that hides root from it, and who must then own its files.

    Either way it can still reach its programs and data inside folders that only root may enter.
    """
    if os.geteuid() != 0:
        return [], os.geteuid()
    nobody = pwd.getpwnam("nobody")
    renamed = ["unshare", "--user", f"--map-user={nobody.pw_uid}", f"--map-group={nobody.pw_gid}"]
    keeping_access = ["--securebits=+no_setuid_fixup", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
    switched = ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups", *keeping_access]
    # Containers forbid one or the other.
    for command, owner in ((switched, nobody.pw_uid), (renamed, 0)):
        if shutil.which(command[0]) and subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command, owner
    raise HouseLayoutError("start_failed", "Postgres does not run as root. Run this as an ordinary user.")
