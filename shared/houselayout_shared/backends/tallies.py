"""Counts for metrics. They live in Postgres, so that any gateway reports for every worker, past and present."""

import math
from typing import Literal

from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql import insert

from houselayout_shared.backends.tables import tallies

Counter = Literal["outcomes", "crashes", "lost_leases", "webhooks"]
STAGE_BUCKETS_S = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, math.inf)


def count_event(db: Connection, counter: Counter, label: str) -> None:
    _add(db, counter, label, bucket=0, amount=0)


def count_stage_seconds(db: Connection, stage: str, seconds: float) -> None:
    _add(db, "stage_seconds", stage, next(bound for bound in STAGE_BUCKETS_S if seconds <= bound), seconds)


def _add(db: Connection, metric: str, label: str, bucket: float, amount: float) -> None:
    db.execute(
        insert(tallies)
        .values(metric=metric, label=label, bucket=bucket, events=1, total=amount)
        .on_conflict_do_update(
            index_elements=tallies.primary_key.columns,
            set_={"events": tallies.c.events + 1, "total": tallies.c.total + amount},
        )
    )
