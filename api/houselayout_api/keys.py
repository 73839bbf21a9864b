"""Manages API keys, straight in Postgres. `houselayout keys` runs this."""

import os

import click
from sqlalchemy import Connection, delete, func, select
from sqlalchemy.exc import OperationalError

from houselayout_shared.backends.database import open_database
from houselayout_shared.backends.keys import add_key, hashed, new_key, revoke_key
from houselayout_shared.backends.tables import keys
from houselayout_shared.settings import DatabaseSettings

FIRST_ORGANISATION = "default"
KEY_VARIABLE = "HOUSELAYOUT_API_KEY"


@click.group()
@click.pass_context
def main(context: click.Context) -> None:
    try:
        context.obj = context.with_resource(open_database(DatabaseSettings.from_environment()).connect())
    except OperationalError as error:
        raise click.ClickException(f"cannot reach Postgres. Is the service running?\n{error.orig}") from error


@main.command()
@click.argument("organisation")
@click.argument("name")
@click.pass_obj
def create(db: Connection, organisation: str, name: str) -> None:
    key = new_key()
    key_id = add_key(db, key, organisation, name)
    db.commit()
    click.echo(f"Key {key_id}, for {organisation}. It is not stored, so keep it now:", err=True)
    click.echo(key)


@main.command("list")
@click.pass_obj
def list_keys(db: Connection) -> None:
    click.echo(f"{'ID':>4}  {'CREATED':10}  {'REVOKED':10}  {'ORGANISATION':24}  NAME")
    for key in db.execute(select(keys).order_by(keys.c.id)):
        revoked = f"{key.revoked_at:%F}" if key.revoked_at else "-"
        click.echo(f"{key.id:>4}  {key.created_at:%F}  {revoked:10}  {key.organisation:24}  {key.name}")


@main.command()
@click.argument("key_id", type=int)
@click.pass_obj
def revoke(db: Connection, key_id: int) -> None:
    if not revoke_key(db, key_id):
        raise click.UsageError(f"There is no key {key_id}.")
    db.commit()
    click.echo(f"Key {key_id} is revoked.", err=True)


@main.command()
@click.pass_obj
def first(db: Connection) -> None:
    """Accepts HOUSELAYOUT_API_KEY in place of its earlier value; without it, prints a new key if there is none."""
    given = os.environ.get(KEY_VARIABLE, "").strip()
    known = db.execute(select(keys).where(keys.c.sha256 == hashed(given))).one_or_none()
    if known and known.revoked_at:
        click.echo(f"The key in {KEY_VARIABLE} has been revoked, and stays so.", err=True)
    elif given and not known:
        db.execute(delete(keys).where(keys.c.name == KEY_VARIABLE, keys.c.revoked_at.is_(None)))
        add_key(db, given, FIRST_ORGANISATION, KEY_VARIABLE)
    elif not db.scalar(select(func.count()).select_from(keys)):
        key = new_key()
        add_key(db, key, FIRST_ORGANISATION, "first key")
        click.echo(key)
    db.commit()


if __name__ == "__main__":
    main(prog_name="houselayout keys")
