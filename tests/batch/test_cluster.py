"""Scoring on a real Dask scheduler with two worker processes, all on loopback."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

import turnjudge
from tests.batch.runs import free_ports, serving, stored, tables, wait_until

distributed = pytest.importorskip("distributed", reason="needs the dask extra")
dask = pytest.importorskip("dask")
DASK = shutil.which("dask", path=Path(sys.executable).parent) or shutil.which("dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not DASK, reason="needs the dask program")]


def test_a_cluster_that_loses_a_worker_and_then_its_scheduler(example, model, undisturbed, tmp_path, monkeypatch):
    (port,) = free_ports(1)
    address, serve = f"tcp://127.0.0.1:{port}", partial(serving, DASK, log=tmp_path / "log", cwd=tmp_path)
    score = partial(turnjudge.score, example / "calls", model, customer="left", scheduler=address)
    with ThreadPoolExecutor(1) as threads, ExitStack() as servers:
        scheduler = servers.enter_context(serve("scheduler", "--port", port, *LOOPBACK))
        with monkeypatch.context() as patch, distributed.Client(address, timeout=120) as client:
            patch.setenv("TURNJUDGE_PATIENCE", "0.1")
            with pytest.raises(turnjudge.TurnjudgeError, match="has no workers"):
                score()
            patch.undo()
            own = ("--no-nanny", "--nthreads", 1, "--local-directory", tmp_path, *LOOPBACK)
            workers = [servers.enter_context(serve("worker", address, *own)) for _ in range(2)]
            client.wait_for_workers(2, timeout=120)
            patch.setattr("turnjudge.batch.cluster.build", lambda: "0.0.0")
            for _ in range(5):  # each closes its client while results still arrive, which must not block the next
                with pytest.raises(turnjudge.TurnjudgeError, match=r"A Dask worker has .* this is 0\.0\.0"):
                    score()

        run = threads.submit(score, output=example / "cluster")
        wait_until(lambda: stored(example / "cluster") >= 4 or run.done())
        workers[0].kill()
        assert stored(example / "cluster") < 40
        run.result(timeout=120)
        assert tables(example / "cluster") == undisturbed

        with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
            run = threads.submit(score, output=example / "orphaned")
            wait_until(lambda: stored(example / "orphaned") >= 2 or run.done())
            scheduler.kill()
            with pytest.raises(turnjudge.TurnjudgeError, match="the cluster failed"):
                run.result(timeout=120)
            with pytest.raises(turnjudge.TurnjudgeError, match="cannot be reached"):
                score(output=example / "orphaned")
    assert stored(example / "orphaned") >= 2
