"""Finding, starting and leaving a cluster."""

import logging
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from rosenblatt.errors import RosenblattError, missing_extra

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 30


@contextmanager
def connect(workers: int | None, scheduler: Any) -> Iterator[Any]:
    """A client of the given scheduler, of a new local cluster, or the caller's current client."""
    if find_spec("distributed") is None:
        raise missing_extra("dask", "Training on a cluster")
    import dask
    import distributed

    with ExitStack() as stack:
        # Weights are sent as arguments, so that the scheduler can replay a dead worker's task.
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        )
        if isinstance(scheduler, str):
            client = stack.enter_context(_join(scheduler))
        else:
            client = scheduler or (None if workers else _current_client())
            client = client or _start(stack, workers)
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError as error:
            raise RosenblattError(
                "The scheduler has no workers. Start some with `dask worker ADDRESS`."
            ) from error
        try:
            yield client
        except distributed.KilledWorker as error:
            raise RosenblattError(
                "Workers keep dying, most likely for want of memory. Split the data into smaller "
                "files, or train without a cluster, which streams files of any size."
            ) from error
        except ModuleNotFoundError as error:
            raise RosenblattError(
                f"The cluster lacks {error.name}. Install Rosenblatt on the scheduler and workers."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise RosenblattError(
                "The scheduler was lost. Start it again, and add --resume to go on."
            ) from error


def _current_client() -> Any:
    from distributed import Client

    try:
        return Client.current()
    except ValueError:
        return None


def _join(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RosenblattError(
            f"No Dask scheduler answers at {address}. Check the address (tcp://HOST:PORT) and that "
            "`dask scheduler` is running, or start a local cluster with --workers N."
        ) from error


def _start(stack: ExitStack, workers: int | None) -> Any:
    import dask
    from distributed import Client, LocalCluster

    scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="rosenblatt-"))
    stack.enter_context(dask.config.set({"temporary-directory": scratch}))
    try:
        with _deaf_to_ctrl_c():
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
    except RuntimeError as error:
        raise RosenblattError(
            f"The local cluster did not start: {error} A script that starts one must do so under "
            '`if __name__ == "__main__":`.'
        ) from error
    client = stack.enter_context(Client(cluster, set_as_default=False))
    if hasattr(os, "setpgrp"):  # out of the terminal's reach, since Polars listens for Ctrl-C again
        client.run(os.setpgrp)
    return client


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers inherit this, so they are closed in order instead of each printing a traceback."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, before)
        yield
