"""Brings a database up to this version, in one transaction. There is no way down but a backup."""

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Engine, func, select

LOCK_NUMBER = 1  # replicas that start together take turns


def configuration(db: Connection) -> Config:
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", "houselayout_migrations:")
    return config


def upgrade(database: Engine) -> None:
    with database.begin() as db:
        db.execute(select(func.pg_advisory_xact_lock(LOCK_NUMBER)))
        command.upgrade(configuration(db), "head")
