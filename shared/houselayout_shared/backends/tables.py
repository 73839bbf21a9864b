"""Postgres is the only record of a job. A change here needs a migration."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
    func,
    text,
)

metadata = MetaData()

Json = JSON(none_as_null=True)
Time = DateTime(timezone=True)


def _created_at() -> Column[Any]:
    return Column("created_at", Time, nullable=False, server_default=func.now())


def _organisation(*, primary_key: bool = False) -> Column[Any]:
    return Column("organisation", Text, ForeignKey("organisations.name"), nullable=False, primary_key=primary_key)


def _capture_id() -> Column[Any]:
    return Column("capture_id", Uuid, ForeignKey("captures.id", ondelete="CASCADE"), primary_key=True)


organisations = Table(
    "organisations",
    metadata,
    Column("name", Text, primary_key=True),
    Column("webhook_secret", Text, nullable=False),
    _created_at(),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    _organisation(),
    Column("name", Text, nullable=False),
    Column("sha256", Text, nullable=False, unique=True),
    _created_at(),
    Column("revoked_at", Time),
)

captures = Table(
    "captures",
    metadata,
    Column("id", Uuid, primary_key=True),  # ordered by time
    _organisation(),
    Column("reference", Text),
    Column("options", Json, nullable=False, server_default="{}"),
    Column("webhook_url", Text),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),  # of the request that used the idempotency key
    Column("input_bytes", BigInteger),  # null until the list of files is known
    Column("status", Text, nullable=False),
    Column("stage", Text),
    Column("progress", Double, nullable=False, server_default="0"),
    Column("error", Json),
    Column("revision", Integer),
    Column("queue", Text),  # of the job that is due or running; null until the upload is whole
    Column("attempt", Integer, nullable=False, server_default="0"),  # only ever rises; fences a worker's writes
    Column("crashes", Integer, nullable=False, server_default="0"),  # of the job that is due or running
    Column("lost_leases", Integer, nullable=False, server_default="0"),  # likewise
    Column("expires_at", Time),  # of a worker's lease, or of an upload that has gone quiet
    Column("reconstruction", Json),  # stored files made with the present options
    Column("kept", Json),  # stored files of the steps that no option changes
    Column("made_by", Text),  # the version that made those two
    _created_at(),
    Column("queued_at", Time),
    Column("finished_at", Time),
    UniqueConstraint("organisation", "idempotency_key"),
    Index("captures_by_organisation", "organisation", "id"),
    Index("captures_by_status", "organisation", "status", "id"),
    Index("captures_by_reference", "organisation", "reference", "id"),
    Index("captures_active", "status", "queue", postgresql_where=text("finished_at IS NULL")),
    Index("captures_by_finish", "finished_at"),
)

manifests = Table("manifests", metadata, _capture_id(), Column("files", Json, nullable=False))

chunks = Table(
    "chunks",
    metadata,
    _capture_id(),
    Column("number", Integer, primary_key=True),
    Column("sha256", Text, nullable=False),
)

revisions = Table(
    "revisions",
    metadata,
    _capture_id(),
    Column("number", Integer, primary_key=True),
    Column("origin", Text, nullable=False),
    Column("corrections", Json, nullable=False),
    Column("graph", Json, nullable=False),
    Column("warnings", Json, nullable=False),  # the graph's, so that polling need not read the graph
    Column("files", Json, nullable=False),
    _created_at(),
)

# When each organisation last had a job started, by which workers take them in turn.
turns = Table(
    "turns",
    metadata,
    _organisation(primary_key=True),
    Column("queue", Text, primary_key=True),
    Column("served_at", Time, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("capture_id", Uuid, nullable=False),
    _organisation(),
    Column("url", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("tries", Integer, nullable=False, server_default="0"),
    Column("due_at", Time, nullable=False, server_default=func.now(), index=True),
)

# Deleted captures whose objects have still to be removed.
removals = Table(
    "removals",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("capture_id", Uuid, nullable=False),
    Column("due_at", Time, nullable=False, index=True),
)

# Running totals for metrics, which outlive workers and captures.
tallies = Table(
    "tallies",
    metadata,
    Column("metric", Text, primary_key=True),
    Column("label", Text, primary_key=True),
    Column("bucket", Double, primary_key=True),
    Column("events", BigInteger, nullable=False),
    Column("total", Double, nullable=False),
)
