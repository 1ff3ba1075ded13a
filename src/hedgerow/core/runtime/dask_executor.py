"""The Dask backend of the parallel map."""

import hashlib
import io
import pickle
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import cloudpickle
lazy import dask
lazy from distributed import KilledWorker
lazy from distributed.client import FutureCancelledError

from hedgerow.core.errors import HedgerowError, InputError, listing, load_module
from hedgerow.core.fingerprint import compute_package_digest

_CONNECT_TIMEOUT_SECONDS = 4
"""Timeout of `distributed.Client` and, separately, of `Client.wait_for_workers`."""
_MAX_SHARED_ARGUMENTS = 64
"""Capacity of the LRU cache of shared arguments that the cluster keeps between maps."""
_VERSION_MISMATCH = "Every Dask worker must run the same version of Hedgerow as the client. Install it there."


class DaskExecutor:
    """A connection to a Dask scheduler.

    A shared argument is sent once, as a task that deserializes it. The scheduler therefore holds its bytes, and
    can give it to another worker when one dies.
    """

    def __init__(self, address: str) -> None:
        distributed = load_module("distributed")
        self.address = address
        self._shared_futures: dict[str, Any] = {}
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
        except OSError, ValueError:
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one with 'dask scheduler', and give the address "
                "that it prints.",
                parameter="scheduler",
            ) from None
        try:
            self._check_workers()
        except InputError:
            self.close()
            raise

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT_SECONDS)
        except TimeoutError:
            message = f"The scheduler has no workers. Start some with: dask worker {self.address}"
            raise InputError(message, parameter="scheduler") from None
        failures = self._client.run(_check_worker_version, compute_package_digest(), on_error="return")
        if workers := [worker for worker, failure in failures.items() if failure is not None]:
            raise InputError(
                f"{_VERSION_MISMATCH} Workers that differ: {listing(workers)}.", parameter="scheduler"
            )

    def close(self) -> None:
        """Disconnect, which releases the shared arguments."""
        self._client.close()

    def map_tasks(
        self, function: Callable[..., Any], tasks: Sequence[Any], shared: Sequence[Any]
    ) -> Iterator[Any]:
        """Yield ``function(task, *shared)`` for each task, in order."""
        shared_futures = [self._share_argument(value) for value in shared]
        submit = partial(self._client.submit, _run_task, pure=False, client_digest=compute_package_digest())
        futures = [submit(_serialize_value((function, task)), *shared_futures) for task in tasks]
        try:
            for future in futures:
                yield pickle.loads(future.result())
        except (KilledWorker, FutureCancelledError, ModuleNotFoundError) as error:
            raise HedgerowError(
                f"The cluster at {self.address} could not finish the work: {error} "
                "Each worker needs this version of Hedgerow, and memory for the whole hypergraph."
            ) from None

    def _share_argument(self, value: Any) -> Any:
        payload = _serialize_value(value)
        key = f"shared-{hashlib.sha256(payload).hexdigest()}"
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
            future = self._shared_futures.pop(key, None) or self._client.submit(
                pickle.loads, payload, key=key
            )
        self._shared_futures[key] = future
        if len(self._shared_futures) > _MAX_SHARED_ARGUMENTS:
            del self._shared_futures[next(iter(self._shared_futures))]
        return future


class _KernelPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a kernel by name, so that the worker loads it from its own cache."""

    def reducer_override(self, value: Any) -> Any:
        if type(value).__name__ == "CPUDispatcher":
            return pkgutil.resolve_name, (f"{value.py_func.__module__}:{value.py_func.__name__}",)
        return super().reducer_override(value)


def _serialize_value(value: Any) -> bytes:
    """Return `value` as bytes, which Dask neither searches for tasks nor returns as read-only arrays."""
    buffer = io.BytesIO()
    _KernelPickler(buffer, protocol=5).dump(value)
    return buffer.getvalue()


def _check_worker_version(client_digest: str) -> None:
    if client_digest != compute_package_digest():
        raise InputError(_VERSION_MISMATCH, parameter="scheduler")


def _run_task(payload: bytes, *shared: Any, client_digest: str) -> bytes:
    _check_worker_version(client_digest)  # The worker may have joined after the client connected.
    function, task = pickle.loads(payload)
    return _serialize_value(function(task, *shared))
