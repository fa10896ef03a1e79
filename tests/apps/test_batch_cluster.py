"""A batch says so when its Dask workers or scheduler have gone."""

import sys
from contextlib import ExitStack

import psutil
import pytest

import collage
from tests.apps.test_batch import write_jobs
from tests.apps.test_cli import run
from tests.servers import serving

SCHEDULER = ["distributed.cli.dask_scheduler", "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--port"]
WORKER = ["--host", "127.0.0.1", "--no-nanny", "--nthreads", "1", "--no-dashboard"]


@pytest.fixture
def scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr("collage.apps.batch.cluster.ANSWERING", 4)
    with serving(*SCHEDULER, folder=tmp_path) as running:
        yield f"tcp://127.0.0.1:{running.port}", psutil.Process(running.pid)


def test_a_cluster_without_workers(folder, scheduler, monkeypatch):
    monkeypatch.setattr("collage.apps.batch.cluster.WITHOUT_WORKERS", 0)
    result = run("batch", write_jobs(folder, 1), "--scheduler", scheduler[0])
    assert result.exit_code == 1 and "has had no workers" in result.stderr


@pytest.mark.parametrize("lost", ["worker", "scheduler", "connection"])
def test_a_cluster_that_goes_mid_batch(folder, scheduler, monkeypatch, lost):
    (address, scheduler), made = scheduler, []
    worker = psutil.Popen([sys.executable, "-m", "distributed.cli.dask_worker", address, *WORKER], cwd=folder.parent)

    def strike(result):
        if not made:
            monkeypatch.setattr("collage.apps.batch.cluster.WITHOUT_WORKERS", 0)
            {"worker": worker.kill, "scheduler": scheduler.kill, "connection": scheduler.suspend}[lost]()
        made.append(result)

    with ExitStack() as stack:
        stack.enter_context(worker)
        stack.callback(lambda: worker.poll() is None and worker.kill())
        with pytest.raises(collage.CollageError, match="no workers" if lost == "worker" else "no longer answers"):
            collage.batch(write_jobs(folder, 9), scheduler=address, on_result=strike)
    assert {result.status for result in made} == {"made"}
    assert collage.batch(folder.parent / "jobs.jsonl")[made[0].line - 1].status == "unchanged"
