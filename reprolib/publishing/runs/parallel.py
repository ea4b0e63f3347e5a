"""Runs side by side through joblib: on this machine's cores, or on a Dask cluster.

Each run has a kernel process of its own, so threads are enough to wait on them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from reprolib.publishing.results import RunFailed
from reprolib.publishing.runs.jupyter_kernel import stop_kernels

Item = TypeVar("Item")
Result = TypeVar("Result")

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


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask: install reprolib with the extra [dask]") from None
    try:
        return Client(scheduler, timeout=15)
    except OSError as error:
        raise ValueError(f"no Dask scheduler answers at {scheduler}: {error}") from None


@contextmanager
def run_in_parallel(
    work: Callable[..., Result],
    items: Sequence[Item],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Iterator[tuple[Item, Result | str]]]:
    """Each item with its result, or with the message of its failure, as soon as it is ready.

    `work` takes an item and the ``environment`` that shares the cores out among the kernels.
    """
    threads: int | None
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_connect(scheduler))
            stack.enter_context(parallel_config("dask"))
            jobs, threads = jobs or -1, 1
        else:
            stack.callback(stop_kernels)
            stack.enter_context(parallel_config("threading"))
            jobs = max(1, min(jobs or cpu_count(), len(items)))
            threads = max(1, cpu_count() // jobs) if jobs > 1 else None
        outcomes = Parallel(
            jobs, return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs"
        )(delayed(_attempt)(work, number, item, threads) for number, item in enumerate(items))
        stack.callback(outcomes.close)
        yield ((items[number], result) for number, result in outcomes)
