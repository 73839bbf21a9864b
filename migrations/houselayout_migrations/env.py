"""Alembic's entry point. `upgrade.py` hands it a connection."""

from alembic import context

from houselayout_shared.backends.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
