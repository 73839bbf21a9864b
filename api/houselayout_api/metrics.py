"""The whole system's metrics, read from Postgres at each scrape."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from sqlalchemy import Connection, Engine, Row, func, select

from houselayout_shared.backends.queue import JOB_QUEUES
from houselayout_shared.backends.tables import captures, outbox, tallies
from houselayout_shared.backends.tallies import STAGE_BUCKETS_S
from houselayout_shared.contracts.captures import ENDED

Tallies = Sequence[Row[*tuple[Any, ...]]]

# For each tally: its description, its label, and the label's values, which are reported from zero.
COUNTERS = {
    "outcomes": ("Captures that have ended", "status", ENDED),
    "crashes": ("Attempts whose stage crashed", "queue", JOB_QUEUES),
    "lost_leases": ("Attempts whose worker died", "queue", JOB_QUEUES),
    "webhooks": ("Tries to deliver a webhook", "result", ("delivered", "retried", "abandoned")),
}


class SystemMetrics(Collector):
    def __init__(self, database: Engine) -> None:
        self._database = database

    def collect(self) -> list[Metric]:
        with self._database.connect() as db:
            counted = db.execute(select(tallies)).all()
            waiting = db.execute(select(func.count()).select_from(outbox)).scalar_one()
            webhooks = GaugeMetricFamily("houselayout_webhooks_waiting", "Webhooks in the outbox", waiting)
            return [*_queues(db), *_counters(counted), _stage_seconds(counted), webhooks]


def _queues(db: Connection) -> list[Metric]:
    depth = GaugeMetricFamily("houselayout_queue_depth", "Jobs that wait for a worker", labels=["queue"])
    age = GaugeMetricFamily("houselayout_queue_age_seconds", "How long the oldest has waited", labels=["queue"])
    running = GaugeMetricFamily("houselayout_jobs_running", "Jobs that a worker holds", labels=["queue"])
    queued = captures.c.status == "queued"
    figures = select(
        func.count().filter(queued),
        func.extract("epoch", func.now() - func.min(captures.c.queued_at).filter(queued)),
        func.count().filter(captures.c.status == "running"),
    ).where(captures.c.finished_at.is_(None))
    for queue in JOB_QUEUES:
        values = db.execute(figures.where(captures.c.queue == queue)).one()
        for gauge, value in zip((depth, age, running), values, strict=True):
            gauge.add_metric([queue], float(value or 0))
    return [depth, age, running]


def _counters(counted: Tallies) -> Iterator[Metric]:
    events = {(row.metric, row.label): row.events for row in counted}
    for metric, (description, label, values) in COUNTERS.items():
        counter = CounterMetricFamily(f"houselayout_{metric}", description, labels=[label])
        for value in values:
            counter.add_metric([value], events.get((metric, value), 0))
        yield counter


def _stage_seconds(counted: Tallies) -> Metric:
    histogram = HistogramMetricFamily("houselayout_stage_seconds", "Time that finished stages took", labels=["stage"])
    timed = [row for row in counted if row.metric == "stage_seconds"]
    for stage in sorted({row.label for row in timed}):
        events = {row.bucket: row.events for row in timed if row.label == stage}
        cumulative = itertools.accumulate(events.get(bound, 0) for bound in STAGE_BUCKETS_S)
        buckets = list(zip(map(floatToGoString, STAGE_BUCKETS_S), cumulative, strict=True))
        histogram.add_metric([stage], buckets, sum(row.total for row in timed if row.label == stage))
    return histogram
