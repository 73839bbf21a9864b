"""`houselayout serve`."""

import time
from contextlib import suppress
from pathlib import Path

import click

from houselayout.local.data_folder import default_data_folder

WATCH_EVERY_S = 2


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True, help="The gateway's port")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=default_data_folder,
    show_default="~/.local/share/houselayout",
    help="Where captures, results and keys are kept",
)
def serve(port: int, data: Path) -> None:
    """Run the whole service on this machine.

    Starts the gateway, the workers, Postgres, Redis and MinIO on loopback, and stops them on Ctrl-C. It accepts the
    key in HOUSELAYOUT_API_KEY; without one, its first start makes a key and prints it.
    """
    from houselayout.local.service import interrupt_on_signals, running_service

    interrupt_on_signals()
    with suppress(KeyboardInterrupt), running_service(data, port, click.echo) as service:
        click.echo(f"Ready at {service.url}, which is also the review page. Logs are in {data / 'logs'}")
        while True:
            time.sleep(WATCH_EVERY_S)
            for daemon in service.restart_what_died():
                click.echo(f"{daemon.name} stopped and was started again; see {daemon.log}", err=True)
