"""On a real cluster, on loopback."""

import shutil
import socket
import subprocess
import sys
import time

import pytest

distributed = pytest.importorskip("distributed")

UNRULY = '''
import os

def dies(x):
    """Claims:
    same: for x in [0, 5] subset Z, f(x) == x
    """
    return os._exit(1) if x == 3 else x
'''


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as made, made.get_client() as client:
        yield client


def records(project):
    return {path.name: path.read_bytes() for path in project.root.glob(".mathema/verified/*")}


@pytest.mark.slow
def test_records_match_a_local_run_though_a_worker_is_killed(project, cluster, pytestconfig):
    project.python(pytestconfig.rootpath / "tests/corpus/make_project.py", 10, ".")
    project.write("unruly.py", UNRULY)
    project.run("verify", status=1)
    local = records(project)
    shutil.rmtree(project.root / ".mathema")
    before = set(cluster.nthreads())
    command = [sys.executable, "-m", "mathema", "verify", "--scheduler", cluster.scheduler.address]
    with subprocess.Popen(command, cwd=project.root, env=project.env) as run:
        while not (busy := [worker for worker, tasks in cluster.processing().items() if tasks]):
            assert run.poll() is None
            time.sleep(0.01)
        cluster.run(lambda: __import__("os")._exit(9), workers=busy[:1], on_error="ignore")
    assert run.returncode == 1
    assert set(cluster.nthreads()) != before
    assert len(local) == 11
    assert records(project) == local


@pytest.mark.slow
def test_a_worker_uses_its_own_copy_only_if_that_is_the_same(project, cluster, tmp_path_factory):
    project.write("unruly.py", UNRULY)
    copy = shutil.copytree(project.root, tmp_path_factory.mktemp("worker") / "copy")
    cluster.wait_for_workers(2)
    cluster.run(lambda: __import__("os").environ.update(MATHEMA_ROOT=str(copy)))
    verify = ("verify", "--all", "--scheduler", cluster.scheduler.address)
    assert "dies(x=3) ended the process" in project.run(*verify, status=1)
    assert not (copy / ".mathema").exists()
    before = records(project)
    (copy / "unruly.py").write_text(UNRULY.replace("x == 3", "False"))
    assert "refused: its copy of `unruly.py` differs" in project.run(*verify, status=2)
    assert records(project) == before


@pytest.mark.slow
def test_a_bad_address_is_exit_2(project):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in ("nonsense://", f"127.0.0.1:{deaf.getsockname()[1]}"):
            assert "cannot reach" in project.run("verify", "--scheduler", address, status=2)
