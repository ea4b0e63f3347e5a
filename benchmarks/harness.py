"""Timing a job beside its peer: in one run, on one thread, with the results compared."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

PATIENCE = 2.0  # seconds to spend on repeats of one side
MOST_REPEATS = 7


@dataclass(frozen=True)
class Job:
    """One comparison. Import the peer inside `theirs`, so that an absent one skips only its job."""

    name: str
    peer: str
    goal: float  # how many times faster than the peer we aim to be
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    compare: Callable[[Any, Any], str]  # from both results to "equal", or to how they differ
    peer_share: float = 1.0  # the share of the work that `theirs` does, if all would take too long


def best_time(call: Callable[[], Any]) -> tuple[float, Any]:
    """The least CPU time of at least two calls, and the result."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < PATIENCE and len(times) < MOST_REPEATS):
        with threadpool_limits(1):
            start = time.process_time()
            result = call()
            times.append(time.process_time() - start)
    return min(times), result


def measure(job: Job) -> dict[str, Any]:
    """A row of the benchmark's table."""
    ours, our_result = best_time(job.ours)
    theirs, their_result = best_time(job.theirs)
    theirs /= job.peer_share
    return {
        "job": job.name,
        "peer": job.peer,
        "ours (s)": ours,
        "peer (s)": theirs,
        "ratio": theirs / ours,
        "goal": job.goal,
        "results": job.compare(our_result, their_result),
    }
