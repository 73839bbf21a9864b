"""Prepares the database and the bucket: `python -m houselayout_migrations`. Safe to run at every start."""

import logging
import time

from sqlalchemy.exc import OperationalError

from houselayout_migrations.upgrade import upgrade
from houselayout_shared.backends.database import open_database
from houselayout_shared.backends.objects import ObjectStore, StoreUnavailable
from houselayout_shared.logs import configure_logging
from houselayout_shared.settings import Settings

PATIENCE_S = 120
RETRY_AFTER_S = 0.25


def main() -> None:
    """Waits for servers that are still starting."""
    settings = Settings.from_environment()
    configure_logging(settings.log_level)
    deadline = time.monotonic() + PATIENCE_S
    while True:
        try:
            upgrade(open_database(settings))
            ObjectStore(settings).create_bucket()
            return
        except (OperationalError, StoreUnavailable) as error:
            if time.monotonic() > deadline:
                raise
            logging.getLogger("houselayout_migrations").info("waiting for a backend", extra={"cause": str(error)})
            time.sleep(RETRY_AFTER_S)


main()
