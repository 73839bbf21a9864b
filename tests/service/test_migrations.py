from alembic import command
from sqlalchemy import create_engine, inspect

from houselayout_migrations.upgrade import configuration, upgrade
from houselayout_shared.backends.tables import metadata


def test_migrations_lead_from_an_empty_database_to_the_tables_in_the_code(deployment):
    with deployment.backends.database.connect() as db:
        db.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("CREATE DATABASE empty")
    database = create_engine(deployment.backends.database.url.set(database="empty"))
    upgrade(database)
    upgrade(database)
    assert set(inspect(database).get_table_names()) == {*metadata.tables, "alembic_version"}
    with database.connect() as db:
        command.check(configuration(db))
    database.dispose()
