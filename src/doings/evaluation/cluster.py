"""Trials on Dask. The data travels with each one, so workers need doings but not the files."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from doings.core.errors import DoingsError, needing_extra
from doings.evaluation import provenance
from doings.evaluation.recordings import locate
from doings.evaluation.running import Outcomes
from doings.evaluation.scoring import Scorecard
from doings.evaluation.trials import MethodTrial

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS", "LOKY_MAX_CPU_COUNT"], "1"
)
_SETTINGS = {
    "admin.large-graph-warning-threshold": "2GB",
    "scheduler.http.routes": [],
    "worker.http.routes": [],
    # There is no dashboard to show what these measure, and they take time from the work.
    "worker.profile.enabled": False,
    "admin.tick.interval": "1s",
    "admin.system-monitor.interval": "10s",
}
_CONNECT_SECONDS = 10


def default_workers(paths: Sequence[Path], labels: Path | None) -> int:
    """One a core for several homes; none for a single home, or where Dask is not installed."""
    from joblib import cpu_count

    homes = len(locate(paths, labels)) if paths else 0
    workers = min(cpu_count(), homes) if find_spec("distributed") and find_spec("cryptography") else 0
    return workers if workers > 1 else 0


def on_dask(trials: Iterable[MethodTrial], workers: int, scheduler: str | None) -> Outcomes:
    """Only a few trials a worker are out at once, so memory does not grow with the number of homes."""
    waiting = iter(trials)
    if not (first := list(islice(waiting, 1))):
        return
    with _client(workers, scheduler) as client:
        from distributed import as_completed

        versions = provenance.versions() if scheduler else {}
        pending = as_completed(loop=client.loop)
        out = dict[str, MethodTrial]()
        while True:
            room = 2 * max(sum(client.nthreads().values()), workers, 1) + 1 - len(out)
            for trial in [*first, *islice(waiting, max(room - len(first), 0))]:
                future = client.submit(_on_worker, trial, versions, key=f"trial-{uuid4().hex}")
                out[future.key] = trial
                pending.add(future)
            if not out:
                return
            first = []
            future = next(pending)
            try:
                yield out[future.key], future.result()
            except Exception as error:  # its own, or that it killed every worker that tried it
                yield out[future.key], error
            del out[future.key]


def _on_worker(trial: MethodTrial, versions: dict[str, str]) -> Scorecard:
    """Scores from other code would be kept, and recorded in the manifest, as if they came from this."""
    own = provenance.versions()
    if other := [name for name, version in versions.items() if version not in (own[name], provenance.EDITED)]:
        raise DoingsError(f"a worker has another version of: {', '.join(other)}; install the same, and restart it")
    return trial.run()


@contextmanager
def _client(workers: int, scheduler: str | None) -> Iterator[Any]:
    with ExitStack() as stack:
        with needing_extra("cluster"):
            import cryptography  # noqa: F401
            import dask
            from distributed import Client, LocalCluster
        environment = dask.config.get("distributed.nanny.pre-spawn-environ") | _ONE_THREAD
        stack.enter_context(dask.config.set({f"distributed.{name}": value for name, value in _SETTINGS.items()}))
        try:
            # Whoever reaches a Dask port can run code, so local ones are on loopback and need throwaway TLS keys.
            address = scheduler or stack.enter_context(
                LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    security=True,
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                    memory_limit=None,
                    silence_logs=logging.CRITICAL,
                    env=environment,
                )
            )
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise DoingsError(f"cannot reach a Dask scheduler at {scheduler or 'this machine'}: {error}") from error
        yield client
