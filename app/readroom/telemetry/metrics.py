"""Prometheus counters. With several workers, each writes to a shared folder and any of them reports the sum."""

import os
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30)

_registry = CollectorRegistry()
_calls = Counter("readroom_calls", "Calls, by tool or route.", ["tool"], registry=_registry)
_errors = Counter("readroom_errors", "Calls that were refused or failed.", ["tool", "outcome"], registry=_registry)
_seconds = Histogram("readroom_call_seconds", "How long calls took.", ["tool"], buckets=_BUCKETS, registry=_registry)


@cache
def _series(tool: str) -> tuple[Counter, Histogram]:
    return _calls.labels(tool), _seconds.labels(tool)


def record(tool: str, outcome: str, seconds: float) -> None:
    calls, durations = _series(tool)
    calls.inc()
    durations.observe(seconds)
    if outcome != "ok":
        _errors.labels(tool, outcome).inc()


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(_registry)
    summed = CollectorRegistry()
    MultiProcessCollector(summed)  # type: ignore[no-untyped-call]
    return generate_latest(summed)


def index_exposition(remaining: int, files: int) -> bytes:
    registry = CollectorRegistry()
    registry.register(_IndexProgress(remaining, files))
    return generate_latest(registry)


class _IndexProgress(Collector):
    """The keeper has these for all workers, so they are not summed."""

    def __init__(self, remaining: int, files: int) -> None:
        self._families = [
            GaugeMetricFamily("readroom_index_files", "Files in the catalog.", files),
            GaugeMetricFamily(
                "readroom_index_remaining_files", "Files that are not indexed as they are now.", remaining
            ),
        ]

    def collect(self) -> list[GaugeMetricFamily]:
        return self._families
