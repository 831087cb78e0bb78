"""Timing, and the rows that are printed."""

import statistics
import time

missed = []


def timed(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def medians(*calls, rounds=9):
    """Seconds for each call. They take turns, so that a disturbance falls on all alike."""
    return [
        statistics.median(column)
        for column in zip(*([timed(call) for call in calls] for _ in range(rounds)), strict=True)
    ]


def duration(seconds):
    if seconds < 0.002:
        return f"{seconds * 1e6:,.0f} µs"
    return f"{seconds * 1e3:,.1f} ms" if seconds < 0.1 else f"{seconds * 1e3:,.0f} ms"


def heading(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|", flush=True)


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def targets_heading():
    heading("Work", "readroom", "Compared with", "Result", "Target")


def result(work, ours, theirs, value, unit="×", *, at_least=None, at_most=None):
    target = f"≥ {at_least:g}{unit}" if at_least else f"≤ {at_most:g}{unit}" if at_most else ""
    if (at_least and value < at_least) or (at_most and value > at_most):
        missed.append(work)
        target += " **missed**"
    row(work, ours, theirs, f"{value:,.0f}{unit}" if value >= 100 else f"{value:.3g}{unit}", target)
