"""The parallel map, for restarts, samples, folds and blocks of rows."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

lazy from joblib import Parallel, delayed

from hedgerow.core.errors import InputError
from hedgerow.core.messages import Argument
from hedgerow.core.runtime.progress import track_stage
lazy from hedgerow.core.runtime.dask_executor import DaskExecutor

_worker_count: ContextVar[int | None] = ContextVar("worker_count", default=None)
_executor: ContextVar[DaskExecutor | None] = ContextVar("executor", default=None)


@contextmanager
def workers(n_jobs: int | None = None, *, scheduler: str | None = None) -> Iterator[None]:
    """Set the number of threads, or a Dask cluster, for the work inside a ``with`` block.

    Results do not depend on the number of workers, or on where they run.

    Parameters
    ----------
    n_jobs : int, optional
        Number of threads; -1 is every core. Default: that of an enclosing block, or else every core.
    scheduler : str, optional
        Address of a Dask scheduler whose workers run the tasks. Requires the ``distributed`` extra.

    Yields
    ------
    None

    Raises
    ------
    InputError
        If `n_jobs` is 0 or less than -1, if the scheduler is unreachable or has no workers, or if a worker runs
        another version of Hedgerow.
    """
    with ExitStack() as stack:
        stack.enter_context(_worker_count.set(get_worker_count(n_jobs)))
        if scheduler is not None:
            executor = stack.enter_context(closing(DaskExecutor(scheduler)))
            stack.enter_context(_executor.set(executor))
        yield


def get_worker_count(n_jobs: int | None = None) -> int:
    """Resolve `n_jobs` to a number of threads in the current context."""
    if n_jobs is None:
        n_jobs = _worker_count.get() or -1
    if n_jobs == -1:
        return os.process_cpu_count() or 1
    if n_jobs < 1:
        raise InputError(t"{Argument('n_jobs')} must be at least 1, or -1 for every core, not {n_jobs}.")
    return n_jobs


def parallel_map[R](
    function: Callable[..., R],
    items: Iterable[Any],
    *shared: Any,
    n_jobs: int | None = None,
    description: str | None = None,
) -> list[R]:
    """Return ``[function(item, *shared) for item in items]``, computed in parallel.

    `function` must not modify its arguments, since it may run on another machine. Give each item its own
    generator (``rng.spawn``), and split the work independently of the number of workers. A nested map runs in its
    caller's thread.
    """
    tasks = list(items)
    thread_count = min(get_worker_count(n_jobs), len(tasks))
    run_task = partial(run_single_threaded, function)
    pending: Iterable[R]
    if len(tasks) > 1 and (executor := _executor.get()) is not None:
        pending = executor.map_tasks(run_task, tasks, shared)
    elif thread_count > 1:
        # Unlike ThreadPoolExecutor's, joblib's threads are daemons: Ctrl-C does not wait for a running kernel.
        pool = Parallel(thread_count, backend="threading", return_as="generator")
        pending = pool([delayed(copy_context().run)(run_task, task, *shared) for task in tasks])
    else:
        pending = (function(task, *shared) for task in tasks)
    results = []
    with track_stage(description, len(tasks)) if description else nullcontext(lambda: None) as advance:
        for result in pending:
            results.append(result)
            advance()
    return results


def map_lazily[R](function: Callable[..., R], items: Iterable[Any], *shared: Any) -> Iterator[R]:
    """As `parallel_map`, for a caller that may stop early: a single worker computes each result on demand."""
    if get_worker_count() > 1:
        return iter(parallel_map(function, items, *shared))
    return (function(item, *shared) for item in items)


def run_single_threaded[R](function: Callable[..., R], *arguments: Any) -> R:
    """Call `function`, with any map inside it confined to this thread."""
    with workers(1):
        return function(*arguments)


@contextmanager
def open_row_pool(block: int = 4096) -> Iterator[Callable[..., list[Any]]]:
    """Yield ``map_rows(kernel, row_count, *arrays)``, which calls ``kernel(start, stop, *arrays)`` on each block.

    The kernels write disjoint rows of shared arrays, so they run in threads even if a Dask cluster is set.
    """
    with ThreadPoolExecutor(get_worker_count()) as pool:

        def map_rows(kernel: Callable[..., Any], row_count: int, *arrays: Any) -> list[Any]:
            def run_block(start: int) -> Any:
                return kernel(start, min(start + block, row_count), *arrays)

            map_blocks = pool.map if row_count > block else map
            return list(map_blocks(run_block, range(0, row_count, block)))

        yield map_rows
