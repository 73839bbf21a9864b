"""`houselayout demo`."""

import os
import secrets
import tempfile
from pathlib import Path

import click

from houselayout.cli.submit import submit_and_report


@click.command()
@click.option("-o", "--out", default="demo-output", show_default=True, type=click.Path(file_okay=False, path_type=Path))
def demo(out: Path) -> None:
    """Send a simulated video through a throwaway service."""
    from houselayout.local.data_folder import free_ports
    from houselayout.local.service import interrupt_on_signals, running_service
    from houselayout.simulation.captures import write_sample
    from houselayout_shared.contracts.options import Options

    interrupt_on_signals()
    key = os.environ["HOUSELAYOUT_API_KEY"] = secrets.token_urlsafe()
    out.mkdir(parents=True, exist_ok=True)
    sample = out / "sample.mp4"
    click.echo("Starting the gateway, the workers, Postgres, Redis and MinIO")
    with tempfile.TemporaryDirectory() as data, running_service(Path(data), free_ports(1)[0], click.echo) as service:
        click.echo(f"Filming a simulated walk: {sample}")
        options = Options(camera_height=write_sample(sample))
        click.echo(f"Sending it to {service.url}")
        submit_and_report(service.url, key, sample, out, options, reference="demo")
