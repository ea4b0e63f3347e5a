"""Runs in parallel: on this machine's cores, or on a Dask cluster.

Each run has a kernel process of its own, so threads are enough to wait on them.
"""

import logging
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from itertools import islice
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed

from reprolib.publishing.results import RunFailed
from reprolib.publishing.runs.jupyter_kernel import stop_kernels

Item = TypeVar("Item")
Result = TypeVar("Result")

_PATIENCE = 15  # seconds to wait for a scheduler
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


def _attempt(
    work: Callable[..., Result], number: int, item: object, threads: int | None
) -> tuple[int, Result | str]:
    limits = dict.fromkeys(_THREAD_LIMITS, str(threads)) if threads else {}
    try:
        return number, work(item, environment=limits)
    except (RunFailed, ValueError, OSError) as error:
        return number, str(error)
    except RuntimeError as error:  # from Jupyter, when a kernel does not start
        return number, f"the kernel did not start: {error}"


def _on_cluster(
    work: Callable[..., Result], items: Sequence[object], jobs: int | None, scheduler: str
) -> Generator[tuple[int, Result | str], None, None]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise ValueError("--scheduler needs Dask: install reprolib with the extra [dask]") from None
    logging.disable(logging.CRITICAL)  # a lost connection would fill pages with tracebacks
    try:
        client = Client(scheduler, timeout=_PATIENCE)
    except OSError as error:
        raise ValueError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    # Dask warns of the size of the data, which goes with each point on purpose.
    with client, warnings.catch_warnings(action="ignore", category=UserWarning):
        waiting, numbers, running = iter(enumerate(items)), {}, as_completed()

        def submit(count: int) -> None:
            for number, item in islice(waiting, count):
                future = client.submit(_attempt, work, number, item, 1, pure=False)
                numbers[future.key] = number
                running.add(future)

        try:
            submit(jobs or 2 * max(1, sum(client.nthreads().values())))
            for future in running:
                try:
                    yield future.result()
                except KilledWorker:
                    yield numbers[future.key], "the workers that ran it died (out of memory?)"
                submit(1)
        except Exception as error:  # Dask has no one type for a cluster that is gone
            if client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise ConnectionError(f"the Dask cluster at {scheduler} has ended") from None


def _on_threads(
    work: Callable[..., Result], items: Sequence[object], jobs: int | None
) -> Generator[tuple[int, Result | str], None, None]:
    jobs = max(1, min(jobs or cpu_count(), len(items)))
    threads = max(1, cpu_count() // jobs) if jobs > 1 else None
    pool = Parallel(
        jobs, "threading", return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs"
    )
    try:
        yield from pool(delayed(_attempt)(work, n, item, threads) for n, item in enumerate(items))
    finally:
        stop_kernels()


@contextmanager
def run_in_parallel(
    work: Callable[..., Result],
    items: Sequence[Item],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Iterator[tuple[Item, Result | str]]]:
    """Each item with its result, or with the message of its failure, as soon as it is ready.

    `work` takes an item and the ``environment`` that shares the cores out among the kernels. A
    cluster that ends too soon raises a ConnectionError.
    """
    started = (
        _on_cluster(work, items, jobs, scheduler) if scheduler else _on_threads(work, items, jobs)
    )
    with closing(started) as outcomes:
        yield ((items[number], result) for number, result in outcomes)
