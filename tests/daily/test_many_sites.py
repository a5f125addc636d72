"""Local processes and a real Dask cluster give the forecasts of a serial run."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import dask
import pytest
import time_machine
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits

from tempcast.core.errors import TempcastError
from tempcast.parallel.workers import Workers
from tests.loggers import NOW, add_site, program, query, stored_forecasts

COMMANDS = [
    ["train", "--all-sites"],
    ["backtest", "--all-sites", "--from", "2026-01-10"],
    ["daily", "--offline", "--no-pages"],
]
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(found):
    deadline = time.monotonic() + 120
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def results(store):
    return stored_forecasts(store), query("SELECT site_id, model, rmse FROM versions ORDER BY 1, 2", store)


@pytest.fixture
def serial(cli, shared):
    """What the commands store in one process with several threads. Four sites wait in spread.db."""
    with time_machine.travel(NOW.timestamp()), threadpool_limits(2, "blas"):
        for number in range(4):
            add_site(cli, shared, f"site{number}", days=25 + number, warmer=3 * number)
        shutil.copy("store.db", "spread.db")
        for command in COMMANDS:
            cli(*command)
    return results("store.db")


@pytest.fixture
def cluster():
    """A client of a scheduler, and its two worker processes by name."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        card = Path("scheduler.json")
        start("scheduler", "--port", "0", "--scheduler-file", card)
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        alike = ["--no-nanny", "--nthreads", "1", "--local-directory", "."]
        workers = {name: start("worker", address, "--name", name, *alike) for name in ("first", "second")}
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


def test_two_jobs_give_the_forecasts_of_one(serial):
    for command in COMMANDS:
        subprocess.run(program(*command, "--db", "spread.db", "--jobs", "2", tick=True), check=True, timeout=300)
    assert results("spread.db") == serial


def test_a_cluster_that_loses_a_worker_gives_the_forecasts_of_one_process(cluster, serial):
    client, workers = cluster
    for command in COMMANDS:
        with subprocess.Popen(
            program(*command, "--db", "spread.db", "--scheduler", client.scheduler.address, tick=True)
        ) as run:
            if command[0] == "daily":
                wait_until(lambda: any(client.processing(["second"]).values()))
                workers["second"].kill()
            assert run.wait(300) == 0
    assert results("spread.db") == serial
    assert len(client.nthreads()) == 1


def test_a_cluster_of_another_version_or_without_workers_is_not_waited_for(cluster, monkeypatch):
    client, workers = cluster
    with monkeypatch.context() as upgraded, pytest.raises(TempcastError, match="needs tempcast 99"):
        upgraded.setattr("tempcast.parallel.cluster.own_version", lambda: "99")
        list(Workers(scheduler=client.scheduler.address).run([("first", int)]))
    monkeypatch.setattr("tempcast.parallel.cluster.PATIENCE", 2)

    def work():
        yield "first", int
        for worker in workers.values():
            worker.kill()
        yield "second", int

    with pytest.raises(TempcastError, match="workers stopped answering"):
        list(Workers(scheduler=client.scheduler.address).run(work()))


def test_a_scheduler_that_is_not_there_is_named(cli, shared, dead_url, monkeypatch):
    monkeypatch.setattr("tempcast.parallel.cluster.PATIENCE", 1)
    add_site(cli, shared)
    address = dead_url.replace("http", "tcp")
    assert f"No Dask scheduler with workers answers at {address}" in cli("train", "--scheduler", address, code=1).stderr


@pytest.fixture(params=["processes", "cluster"])
def restarting_workers(request):
    if request.param == "processes":
        yield Workers(jobs=2)
        return
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), LocalCluster(**options) as local:
        yield Workers(scheduler=local.scheduler_address)


def test_a_job_that_ends_its_process_fails_alone(restarting_workers):
    jobs = {"before": partial(int, "1"), "fatal": partial(os._exit, 1), "wrong": partial(int, "x"), "after": int}
    done = dict(restarting_workers.run(jobs.items()))
    assert (done["before"], done["after"], type(done["wrong"])) == (1, 0, ValueError)
    assert "worker process died" in str(done["fatal"])


def test_a_cluster_that_loses_its_scheduler_is_not_waited_for(cluster, monkeypatch):
    client, _ = cluster
    monkeypatch.setattr("tempcast.parallel.cluster.PATIENCE", 2)
    end_scheduler = partial(os.kill, client.run_on_scheduler(os.getpid), 9)

    def fatal():
        end_scheduler()
        time.sleep(60)

    with pytest.raises(TempcastError, match="workers stopped answering"):
        list(Workers(scheduler=client.scheduler.address).run([("fatal", fatal)]))
