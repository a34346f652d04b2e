"""A Dask cluster as an executor."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from factwalk.errors import InputError, ServiceError
from factwalk.tasks.workers.worker import release

_T = TypeVar("_T")

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 1.0


class Cluster(Executor):
    """A connection to the scheduler at `address`, which runs a dead worker's calls again elsewhere."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError(
                "A cluster needs Dask. Install it with: pip install 'factwalk[cluster]'"
            ) from error
        if not address.strip():
            raise InputError("The cluster's address is empty. Give its scheduler's, as in tcp://HOST:8786.")
        self.address = address
        # What goes wrong is raised as our own errors, which Dask's tracebacks would bury.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{address!r} is not the address of a Dask scheduler ({error}). Give one as tcp://HOST:8786."
            ) from error
        except OSError as error:
            raise ServiceError(
                f"No Dask scheduler answers at {address}. Check that, or start one with: dask scheduler"
            ) from error
        self._executor = self._client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        self._threads, self._counted = 0, float("-inf")

    @property
    def size(self) -> int:
        """How many calls to keep under way. The spare one makes an adaptive cluster grow."""
        return self.threads + 1

    @property
    def threads(self) -> int:
        """How many calls the workers take at once. It follows the cluster as they come and go."""
        if time.monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:
            self.check()
            try:
                self._threads = sum(self._client.nthreads().values())  # type: ignore[no-untyped-call]
            except OSError as error:
                raise self._lost() from error
            self._counted = time.monotonic()
        return self._threads

    def check(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def submit(self, fn: Callable[..., _T], /, *args: Any, **kwargs: Any) -> Future[_T]:
        self.check()
        # As arguments, lists and strings would be searched for Dask's own keys and tasks.
        future: Future[_T] = self._executor.submit(_call, _Opaque(partial(fn, *args, **kwargs)))
        return future

    def result(self, future: Future[_T]) -> _T:
        """What a finished call returned or raised. Only the loss of the scheduler cancels one."""
        try:
            return future.result()
        except CancelledError:
            raise self._lost() from None

    def release(self, key: str) -> None:
        """Have every worker let go of what it made under `once_per_process`."""
        self.check()
        with suppress(OSError):
            self._client.run(release, key, on_error="ignore")

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect, which drops the calls that are left. The cluster stays up."""
        with suppress(OSError):
            self._client.close(timeout=_SECONDS_TO_CONNECT)  # type: ignore[no-untyped-call]

    def _lost(self) -> ServiceError:
        return ServiceError(
            f"The Dask scheduler at {self.address} is gone. Nothing finished is lost: run this again."
        )


class _Opaque:
    def __init__(self, call: Callable[[], Any]) -> None:
        self.call = call


def _call(opaque: _Opaque) -> Any:
    return opaque.call()
