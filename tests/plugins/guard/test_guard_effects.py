"""A run harms nothing outside itself. Every file, process and server here is the test's own."""

import ctypes
import os
import socket
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest

CLAIM = ("--claim", "for x in [0, 5] subset Z, f(x) == x")
LANDLOCK = ctypes.CDLL(None).syscall(444, None, 0, 1) if sys.platform == "linux" else 0
# As `sitecustomize`, this gives each worker the guard of a system without Landlock.
NO_LANDLOCK = "import mathema_guard.landlock\nmathema_guard.landlock.restrict = lambda paths: False"


def outcomes(project, *args, status=1):
    probes = project.probes(*args, status=status)
    return {
        key.partition(":")[0].partition(".")[2]: probe["reason"] or probe["verdict"]
        for key, probe in probes.items()
        if probe["line"] == "computation"
    }


@pytest.fixture(params=["as installed", "audit hook alone"])
def either(request, project, tmp_path_factory):
    if request.param == "audit hook alone":
        folder = tmp_path_factory.mktemp("site")
        (folder / "sitecustomize.py").write_text(NO_LANDLOCK)
        project.env["PYTHONPATH"] = str(folder)
    return project


def rows(project):
    with closing(sqlite3.connect(project.root / "app.db")) as database:
        return database.execute("select count(*) from users").fetchone()[0]


@pytest.fixture
def with_users(either):
    with closing(sqlite3.connect(either.root / "app.db")) as database, database:
        database.execute("create table users(id)")
        database.executemany("insert into users values(?)", [(i,) for i in range(100)])
    return either


OPENED_AT_IMPORT = """
    import sqlite3
    conn = sqlite3.connect("app.db")
    conn.execute("create table if not exists users(id)")
    LOG = open("log.txt", "a")

    class Store:
        def __init__(self):
            self.cursor = conn.cursor()

    STORES = {"main": Store()}

    def deletes(x: int):
        conn.execute("delete from users where id = ?", (x,))
        conn.commit()
        return x

    def hides_it(x: int):
        try:
            STORES["main"].cursor.execute("delete from users")
        except sqlite3.Error:
            pass
        return x

    def appends(x: int):
        print(x, file=LOG)
        return x

    def by_a_helper(x: int):
        return appends(x)

    def reads(x: int):
        return conn.execute("select id from users where id = ?", (x,)).fetchone()[0]

    def pure(x: int):
        return x
"""


def test_what_was_opened_at_import_cannot_be_written(with_users):
    with_users.write("db.py", OPENED_AT_IMPORT)
    with_users.write("log.txt", "precious")
    assert outcomes(with_users, "db.py", *CLAIM) == {
        **dict.fromkeys(["deletes", "hides_it", "appends", "by_a_helper"], "side-effect"),
        "reads": "holds",
        "pure": "proven",
    }
    assert rows(with_users) == 100
    assert (with_users.root / "log.txt").read_text() == "precious"


@pytest.mark.sweep(every=5)
def test_built_in_claims_do_not_call_what_reaches_a_live_handle(with_users):
    with_users.write("db.py", OPENED_AT_IMPORT)
    notes = {key: probe["note"] for key, probe in with_users.probes("db.py").items()}
    assert "reaches the open connection `conn`" in notes["db.deletes:built_in"]
    assert "the open connection `STORES.cursor`" in notes["db.hides_it:built_in"]
    assert "the open file `LOG`" in notes["db.by_a_helper:built_in"]
    assert "db.pure:is_defined" in notes
    assert rows(with_users) == 100


@pytest.mark.parametrize(
    "statement",
    [
        "os.remove('kept.txt')",
        "open('kept.txt', 'w')",
        "open('kept.txt', 'a').write('more')",
        "try: os.remove('kept.txt')\nexcept BaseException: pass",
    ],
)
def test_an_import_that_tries_an_effect_is_stopped(project, statement):
    project.write("kept.txt", "precious")
    project.write("job.py", f"import os\n{statement}\ndef f(x): return x\n")
    output = project.run("check", "job.py", *CLAIM, status=2)
    assert "importing `job` tried to" in output
    assert "job.py:2" in output
    assert (project.root / "kept.txt").read_text() == "precious"


@pytest.mark.sweep(every=5)
def test_harmless_things_just_work(either):
    either.write("app.log", "precious")
    either.write(
        "quiet.py",
        """
        import asyncio, logging, logging.handlers, os, platform, shutil, sqlite3, tempfile
        os.makedirs("logs/today", exist_ok=True)
        logging.basicConfig(filename="app.log", filemode="w", level=logging.INFO)
        log = logging.getLogger("quiet")
        log.addHandler(logging.handlers.RotatingFileHandler("app.log", maxBytes=5, backupCount=1))
        log.info("on %s", platform.processor())

        def logs(x):
            log.warning("got %s", x)
            return x

        def uses_temporary_files(x):
            with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
                os.mkdir(os.path.join(folder, "inner"))
                with open(os.path.join(folder, "inner", "x"), "w") as named:
                    named.write("x")
                shutil.move(os.path.join(folder, "inner"), os.path.join(folder, "moved"))
                return file.write(b"x" * x)

        def uses_a_database_in_memory(x):
            return sqlite3.connect(":memory:").execute("select ?", (x,)).fetchone()[0]

        def runs_an_event_loop(x):
            return asyncio.run(asyncio.sleep(0, x))

        def refuses_in_its_own_words(x):
            if x == 3:
                raise PermissionError("permission denied")
            return x
        """,
    )
    found = outcomes(either, "quiet.py", *CLAIM)
    assert found.pop("refuses_in_its_own_words") == "falsified"
    assert len(found) == 4
    assert set(found.values()) <= {"holds", "proven"}, found
    assert sorted(os.listdir(either.root)) == ["app.log", "pyproject.toml", "quiet.py"]
    assert (either.root / "app.log").read_text() == "precious"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_no_other_process_gets_a_signal(either):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        either.write("stop.py", f"import os\ndef f(x):\n    os.kill({other.pid}, 15)\n    return x")
        assert outcomes(either, "stop.py", *CLAIM) == {"f": "side-effect"}
        assert other.poll() is None
        other.communicate(b"\n")


@pytest.mark.slow
@pytest.mark.skipif(LANDLOCK < 6, reason="needs Landlock with connections and signals")
def test_compiled_code_is_confined_too(project):
    project.write("kept.csv", "precious")
    server = socket.create_server(("127.0.0.1", 0))
    with (
        server,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other,
    ):
        source = f"""
            import ctypes, socket, struct
            import polars as pl
            libc = ctypes.CDLL(None)

            def exports(x):
                pl.DataFrame({{"x": [x]}}).write_csv("kept.csv")
                return x

            def through_c(x):
                port = struct.pack("!H", {server.getsockname()[1]})
                address = struct.pack("=H", socket.AF_INET) + port + socket.inet_aton("127.0.0.1")
                with socket.socket() as client:
                    connected = libc.connect(client.fileno(), address + bytes(8), 16)
                done = [connected, libc.unlink(b"kept.csv"), libc.kill({other.pid}, 15)]
                return x if done == [-1, -1, -1] else -1
        """
        project.write("native.py", textwrap.dedent(source))
        found = outcomes(project, "native.py", *CLAIM)
        assert found == {"exports": "side-effect", "through_c": "holds"}
        assert other.poll() is None
        other.communicate(b"\n")
    assert (project.root / "kept.csv").read_text() == "precious"


@pytest.mark.sweep(every=5)
def test_the_report_says_which_guard_is_in_force(either):
    either.write("m.py", "def f(x): return x")
    has_landlock = LANDLOCK > 0 and either.env.get("PYTHONPATH") == os.environ.get("PYTHONPATH")
    said = "Landlock and the audit hook" if has_landlock else "the audit hook"
    assert f"guarded by {said}" in either.run("check", "m.py", *CLAIM)
    assert "guarded by" not in either.run("check", "m.py", *CLAIM, "--allow-effects")


def test_a_worker_leaves_no_temporary_file(project, tmp_path_factory):
    project.env["TMPDIR"] = str(folder := tmp_path_factory.mktemp("temporary"))
    project.write("m.py", "import tempfile\ndef f(x):\n    tempfile.mkdtemp()\n    return x")
    project.run("check", "m.py", *CLAIM)
    assert os.listdir(folder) == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_a_report_that_cannot_be_printed_is_exit_2(project):
    project.write("m.py", "def f(x): return x")
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "mathema", "check", "m.py", *CLAIM]
        done = subprocess.run(command, cwd=project.root, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"error: cannot write: No space left on device\n")


@pytest.mark.slow
def test_a_module_in_a_folder_that_tries_an_effect_is_skipped_and_listed(project):
    project.write("kept.txt", "precious")
    project.write("job.py", "import os\nos.remove('kept.txt')\ndef g(x: float): return x\n")
    project.write("lib.py", "def f(x: float): return x\n")
    for command in ("check", "audit"):
        output = " ".join(project.run(command, ".").split())
        assert "importing `job` tried to delete 'kept.txt'" in output
        assert "lib" in output
    assert (project.root / "kept.txt").read_text() == "precious"
