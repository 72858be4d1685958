"""Each claim sees the state of a fresh import, and no verdict rests on the clock."""

import asyncio
import math
import os
import subprocess
import sys
import time

import mathema
import pytest
from mathema.routing import ProofSession
from mathema.sandbox.clock import clock
from mathema_guard.inertness import is_inert

CLAIM = ("--claim", "for x in [1, 5] subset Z, f(x) == x")


def verdicts(project, *args, status=0):
    functions = project.json("check", *args, *CLAIM, "-j1", status=status)["functions"]
    return {each["key"]: each["claims"][0]["verdict"] for each in functions}


def test_calls_leave_nothing_for_the_next_claim(project):
    project.write("data.txt", "12345" * 5000)
    project.write(
        "m.py",
        """
        import decimal, os, random
        RATES, DATA = {}, open("data.txt", "rb", buffering=0)
        random.seed(7)
        FIRST = random.Random(7).getstate()

        def a_changes(x):
            RATES["eur"] = os.environ["MARK"] = "set"
            decimal.getcontext().prec = 2
            os.chdir("..")
            DATA.read(1), random.random()
            return x

        def b_looks(x):
            found = [RATES, os.environ.get("MARK"), decimal.getcontext().prec, DATA.tell()]
            is_fresh = os.path.exists("data.txt") and random.getstate() == FIRST
            return x if is_fresh and found == [{}, None, 28, 0] else -1

        def c_needs_it(x):
            return x * len(RATES["eur"]) // 3
        """,
    )
    found = verdicts(project, "m.py", status=1)
    assert found == {"m.a_changes": "holds", "m.b_looks": "holds", "m.c_needs_it": "falsified"}


def test_a_worker_with_threads_is_replaced_and_not_forked(project):
    project.write(
        "m.py",
        """
        from concurrent.futures import ThreadPoolExecutor
        POOL, SEEN = ThreadPoolExecutor(1), set()
        POOL.submit(int).result()

        def a(x):
            SEEN.add(x)
            return POOL.submit(int, x).result()

        def b(x):
            return POOL.submit(int, x).result() + len(list(map(str, globals()["SEEN"])))
        """,
    )
    assert verdicts(project, "m.py") == {"m.a": "holds", "m.b": "holds"}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    "setting",
    ["decimal.getcontext().prec = 2", "os.environ['MARK'] = '1'", "_ = (lambda: os.chdir('/'))()"],
)
def test_one_module_s_import_does_not_reach_another_s_claims(project, setting):
    project.write("a.py", f"import decimal, os\n{setting}\ndef f(x): return x")
    project.write(
        "b.py",
        """
        import decimal, os
        def f(x):
            is_fresh = decimal.getcontext().prec == 28 and "MARK" not in os.environ
            return x if is_fresh and os.path.exists("b.py") else -1
        """,
    )
    assert verdicts(project, "a.py", "b.py") == {"a.f": "proven", "b.f": "holds"}


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("body", "lead"),
    [
        ("return x + (len(SEEN) > 40)", "after 40 runs at x=1, f(x=1) returned 2"),
        ("return x + (x == 1 and 77 in SEEN)", "after a run at x=77, f(x=1) returned 2"),
        ("return x + (x == 77)", "f(x=77) returned 78"),
    ],
)
def test_a_witness_includes_the_earlier_calls_that_it_needs(project, body, lead):
    project.write("m.py", f"SEEN = []\ndef f(x):\n    SEEN.append(x)\n    {body}")
    domain = "[1, 99] subset Z" if "77 in" not in body else "{77, 1}"
    probes = project.probes("m.py", "--claim", f"for x in {domain}, f(x) == x", status=1)
    texts = [each["counterexample"] for each in probes.values() if each["line"] == "computation"]
    assert texts[0].startswith(lead)


STATE = []


def pure(x: float, scale=(1, 2)) -> float:
    return math.sqrt(helper(x)) * sum(each for each in scale)


def helper(x):
    values = [x]
    values.append(abs(x))
    return max(values)


def appends(x):
    STATE.append(x)


def through_a_helper(x):
    return appends(x)


def with_a_default(x, seen=[]):  # noqa: B006
    seen.append(x)


def by_name(x):
    globals()["STATE"].append(x)


def importing(x):
    import decimal

    decimal.getcontext().clear_traps()


def test_only_code_that_can_change_nothing_is_inert():
    assert is_inert(pure, [mathema.claim("f(x) >= helper(x)")])
    assert not is_inert(pure, [mathema.claim("f(x) >= appends(x)")])
    others = [appends, through_a_helper, with_a_default, by_name, importing]
    assert [each for each in others if is_inert(each, [])] == []


def test_a_search_that_the_clock_cut_short_is_unknown():
    def slow(x: float) -> float:
        time.sleep(0.002)
        return x

    record = mathema.check(slow, "for x in [0, 1], f(x) >= 0", timeout=0.3, isolate=False)
    assert {(p.verdict, p.reason) for p in record.probes[:2]} == {("unknown", "timeout")}


@pytest.mark.slow
def test_a_search_of_costly_code_is_ended_by_its_count_of_lines():
    def costly(x: float) -> float:
        return x + 0 * sum(hash(i) for i in range(20_000))

    counts = {
        mathema.check(costly, "for x in [0, 1], f(x) >= 0", timeout=t, isolate=False).probes[0].n
        for t in (300, 600)
    }
    assert len(counts) == 1
    assert 30 <= counts.pop() < 1000


def test_a_prover_that_the_clock_stopped_leaves_no_holds():
    clock.reset()
    parent = ProofSession(100)
    assert not ProofSession(10, parent.shared, parent).spend(math.inf)
    assert parent.effort == 90
    lines = tuple(mathema.Probe("c", verdict) for verdict in ("proven", "holds"))
    judged = clock.judged(mathema.Result("c", "", lines))
    clock.reset()
    assert [(p.verdict, p.reason) for p in judged.probes] == [
        ("proven", ""),
        ("unknown", "timeout"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_worker_outlives_a_killed_parent_even_in_compiled_code(project, tmp_path_factory):
    project.env["TMPDIR"] = str(folder := tmp_path_factory.mktemp("temporary"))
    project.write(
        "m.py",
        """
        import os, re, tempfile
        def f(x):
            os.mkdir(os.path.join(tempfile.gettempdir(), str(os.getpid())))
            return re.match(r"(a+)+$", "a" * 80 + "b")
        """,
    )
    command = [sys.executable, "-m", "mathema", "check", "m.py", *CLAIM, "--timeout", "6000"]
    with subprocess.Popen(command, cwd=project.root, env=project.env) as parent:
        while not (marks := list(folder.glob("*/[0-9]*"))) and parent.poll() is None:
            time.sleep(0.05)
        parent.kill()
    command_line = f"/proc/{marks[0].name}/cmdline"  # which is empty once it has ended
    for _ in range(1200):
        if subprocess.run(["cat", command_line], capture_output=True).stdout == b"":
            break
        time.sleep(0.05)
    else:
        os.kill(int(marks[0].name), 9)
        pytest.fail("the worker was still running")
    assert os.listdir(folder) == []


def test_a_coroutine_is_awaited_and_an_async_generator_is_listed():
    async def double(x: int) -> int:
        await asyncio.sleep(0)
        return 2 * x + (x == 7)

    async def count(n: int):
        for each in range(n):
            yield each

    broken = mathema.check(double, "for x in [0, 9], f(x) == 2*x")
    assert broken.probes[1].witness == {"x": 7}
    assert mathema.check(count, "for n in [1, 9], len(f(n)) == n").ok
