"""Connections to Postgres."""

from sqlalchemy import Engine, create_engine, make_url

from houselayout_shared.settings import DatabaseSettings

CONNECT_TIMEOUT_S = 5
DEAD_PEER_TIMEOUT_MS = 15_000
POOL_SIZE = 10
# A process that freezes inside a transaction must not hold its rows for ever.
IDLE_TRANSACTION_TIMEOUT_MS = 60_000


def open_database(settings: DatabaseSettings) -> Engine:
    url = make_url(settings.database_url.get_secret_value()).set(drivername="postgresql+psycopg")
    return create_engine(
        url,
        pool_size=POOL_SIZE,
        max_overflow=0,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args={
            "connect_timeout": CONNECT_TIMEOUT_S,
            "tcp_user_timeout": DEAD_PEER_TIMEOUT_MS,
            "options": f"-c timezone=UTC -c idle_in_transaction_session_timeout={IDLE_TRANSACTION_TIMEOUT_MS}",
        },
    )
