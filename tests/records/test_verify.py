import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from mathema_records import entries
from mathema_records.store import checksum

BREAK = ("loans.py", "0.05 * years", "0.05 * (years - 1)")


def test_a_record_is_short_and_repeats_exactly(loans):
    before = loans.record.read_bytes()
    assert len(before.splitlines()) <= 30
    shutil.rmtree(loans.root / ".mathema")
    loans.env["PYTHONHASHSEED"] = "7"
    loans.start("verify", "--jobs", 2)
    assert loans.record.read_bytes() == before
    assert loans.git("status", "--porcelain", "--ignored") == "!! .mathema/cache/\n"


def test_a_fresh_clone_checks_nothing_again(loans):
    shutil.rmtree(loans.root / ".mathema/cache")
    loans.record.write_bytes(b"\xef\xbb\xbf" + loans.record.read_bytes().replace(b"\n", b"\r\n"))
    assert "1 fresh, 0 checked" in loans.run("verify")
    assert "0 fresh, 1 checked" in loans.run("verify", "--all", "net")


def test_a_broken_claim_stays_invalidated_until_it_is_fixed(loans):
    loans.edit(*BREAK)
    output = loans.start("verify", status=1)
    for part in ("loans.net", "dependency `loans.rate` changed", "invalidated", "net(price="):
        assert part in output
    assert "invalidated" in loans.run("verify", status=1)
    assert "invalidated" in loans.run("verify", "--all", status=1)
    loans.git("checkout", "loans.py")
    assert "invalidated" not in loans.run("verify")
    assert "witnesses" in loans.record.read_text()


def test_deleting_an_invalidated_claim_does_not_clear_it(loans):
    loans.edit(*BREAK)
    loans.run("verify", status=1)
    loans.edit("loans.py", "Claims:", "Notes:")
    assert "invalidated" in loans.run("verify", status=1)
    loans.run("accept", "net", "below", "--as", "historical", "--yes")
    loans.run("verify")


def test_a_stored_witness_is_replayed_where_no_search_would_find_it(project):
    source = 'import zlib\ndef f(x):\n    """Claims:\n    c: for x in [0, 1], f(x) > 0\n    """\n'
    project.write("m.py", source + "    return -1 if x == 0.7310592 else 1")
    project.run("verify", status=1)
    project.edit("m.py", "x == 0.7310592", "False")
    project.run("verify")
    hidden = __import__("zlib").crc32(b"0.7310592")
    project.edit("m.py", "False", f"zlib.crc32(repr(x).encode()) == {hidden}")
    project.run("check")
    project.edit("m.py", "c: for", "renamed: for")
    assert "x=0.7310592" in project.run("verify", status=1)


@given(st.lists(st.tuples(st.floats(allow_nan=False) | st.integers(), st.integers(1, 50))))
def test_runs_in_a_witness_are_short_and_read_back(runs):
    point = {"x": [value for value, count in runs for _ in range(count)]}
    text = entries.witness_text(point)
    assert repr(entries.witnesses([text])) == repr([point])
    assert entries.witness_text({"x": [-0.5] * 5000 + [1]}) == "{'x': [-0.5] * 5000 + [1]}"
    assert entries.witnesses(["{'x': [0] * 10000000000}"]) == []


def test_a_witness_survives_storing():
    point = {"s": "é\ud800\udc00\n'", "x": [-0.0, 5e-324, float("-inf")], "z": 1j, "n": 1 << 5000}
    text = entries.witness_text(point)
    assert text.isascii()
    assert entries.witnesses([text, "os.system('x')"]) == [point]


def test_a_proof_that_is_lost_shows_as_weakened(loans):
    loans.edit("loans.py", "{0, 10}", "[0, 10]")
    loans.run("verify")
    loans.edit("loans.py", "0.05 * years", "float.fromhex((0.05 * years).hex())")
    assert "weakened" in loans.run("verify")
    loans.run("verify", "--require", "proven", status=1)


def restamp(path, **fields):
    data = {**yaml.safe_load(path.read_text("utf-8")), **fields}
    path.write_text(yaml.safe_dump({**data, "checksum": checksum(data)}), "utf-8")


def test_another_platform_checks_again_and_leaves_the_record_alone(loans):
    restamp(loans.record, platform="cpython 3.9.0 plan9 mips")
    before = loans.record.read_bytes()
    assert "recorded on cpython 3.9.0" in loans.run("verify")
    assert "1 fresh" in loans.run("verify")
    assert loans.record.read_bytes() == before
    claims = yaml.safe_load(before)["claims"]
    claims["below"]["lines"]["mathematics"]["verdict"] = "holds"
    restamp(loans.record, claims=claims)
    loans.run("verify")
    assert "plan9" not in loans.record.read_text()


def test_a_later_format_is_refused_and_kept(loans):
    restamp(loans.record, version=2)
    before = loans.record.read_bytes()
    assert "newer mathema" in loans.run("verify", status=2)
    loans.run("accept", "net", "--as", "reconciled", "--yes", status=2)
    assert loans.record.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: text.replace("{0, 1000}", "{0, 9999}"), "edited by hand"),
        (lambda text: f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> other\n", "merge conflict"),
        (lambda text: text + "x: !!python/object/apply:os.mkdir [made]\n", "not valid YAML"),
    ],
)
def test_a_damaged_record_is_a_finding_with_a_way_to_recover(loans, damage, cause):
    whole = loans.record.read_text("utf-8")
    loans.record.write_text(damage(whole), "utf-8")
    output = loans.run("verify", status=1)
    assert cause in output
    assert "mathema accept loans.net --as reconciled" in output
    assert loans.record.read_text("utf-8") == damage(whole)
    loans.run("accept", "loans.net", "--as", "reconciled", stdin="y\n")
    assert "1 fresh" in loans.run("verify")
    assert not (loans.root / "made").exists()


def test_a_renamed_function_takes_its_record_along(loans):
    loans.edit("loans.py", "def net(", "def left(")
    assert "renamed from `loans.net`" in loans.run("verify")
    assert [path.name for path in loans.record.parent.iterdir()] == ["loans.left.yaml"]
    (loans.root / "loans.py").rename(loans.root / "credit.py")
    assert "renamed from `loans.left`" in loans.run("verify", "credit.left")
    assert "1 fresh" in loans.run("verify")


def test_a_claims_file_that_kept_the_old_name_is_a_finding(project):
    project.write("m.py", "def old(x): return x")
    project.write("claims/m.claims.yaml", "m.old:\n  claims:\n    - for x in {1}, f(x) <= 1")
    project.run("verify")
    project.edit("m.py", "old", "new")
    assert "it is now `m.new`" in project.run("verify", status=1)
    project.edit("claims/m.claims.yaml", "old", "new")
    assert "renamed from" in project.run("verify")


def test_a_deleted_function_is_a_finding_until_it_is_retired(loans):
    loans.write("other.py", 'def g(x):\n    """Claims:\n    f(1) == 1\n    """\n    return x')
    (loans.root / "loans.py").unlink()
    assert "it is gone" in loans.run("verify", status=1)
    loans.run("accept", "loans.net", "--as", "historical", "--yes")
    loans.run("verify")


def test_a_run_that_cannot_check_is_never_green_and_changes_nothing(loans):
    before = loans.record.read_bytes()
    for old, new in (("def rate(", "def rate(("), ("<= price", "<= prise"), ("<= price", "<=")):
        loans.edit("loans.py", old, new)
        for _ in range(2):
            assert "gone" not in loans.run("verify", status=2)
        assert loans.record.read_bytes() == before
        loans.git("checkout", "loans.py")


def test_nothing_to_verify_is_exit_2(project):
    project.write("m.py", "def f(x): return x")
    assert "nothing found" in project.run("verify", status=2)


@pytest.mark.slow
def test_write_spec_stores_what_verify_then_keeps(project):
    project.write("m.py", "def f(x): return x * x\ndef g(x): return x")
    script = 'import mathema, m\nprint(mathema.write_spec(m.f, ["for x in {1}, f(x) <= x"]).ok)'
    assert project.python("-B", "-c", f"{script}\nmathema.write_spec(m.g)").strip() == "True"
    assert "2 fresh" in project.run("verify")
    project.edit("m.py", "x * x", "x + x")
    assert "invalidated" in project.run("verify", status=1)


def test_write_spec_works_from_the_script_that_defines_the_function(project):
    source = 'import mathema\ndef f(x):\n    """Claims:\n    f(1) == 1\n    """\n    return x\n'
    project.write("script.py", source + "print(mathema.write_spec(f).key)")
    assert project.python("script.py").strip() == "script.f"
    assert "1 fresh" in project.run("verify")


def test_settings_come_from_pyproject_and_root_names_the_project(loans):
    loans.edit("loans.py", "0.05 * years", "float.fromhex((0.05 * years).hex())")
    loans.edit("loans.py", "{0, 10}", "[0, 10]")
    loans.write("pyproject.toml", '[tool.mathema]\nrequire = "proven"')
    root, loans.root = loans.root, loans.root.parent
    loans.run("verify", "--root", root, status=1)
    loans.run("verify", "--root", root, "--require", "holds")
    (root / "pyproject.toml").write_text("[tool.mathema]\nrequier = 1")
    assert "did you mean `require`" in loans.run("verify", "--root", root, status=2)


def test_claims_that_no_imported_function_carries_are_an_error(project):
    def define(name, indent=""):
        return f'{indent}def {name}(x):\n{indent}    "Claims: f(1) == 1"\n{indent}    return x\n'

    hidden = f"def d(g): return lambda x: -g(x)\n@d\n{define('wrapped')}"
    hidden += f"{define('redefined')}def redefined(x): return -x\n"
    hidden += f"def outer():\n{define('nested', ' ')}"
    reached = f"def make():\n{define('inner', ' ')} return inner\nmade = make()\n"
    reached += f"if True:\n{define('either', ' ')}else:\n{define('either', ' ')}"
    project.write("m.py", (hidden + reached).encode())
    for _ in range(2):
        named = re.findall(r"the claims of `(.*?)`", project.run("verify", status=2))
        assert named == ["wrapped", "redefined", "outer.<locals>.nested"]


def test_strays_among_the_records_are_findings_unless_hidden(loans):
    loans.write(".mathema/verified/._loans.net.yaml", b"\0")
    loans.run("verify")
    loans.write(".mathema/verified/folder.yaml/x", "")
    loans.write(".mathema/verified/keys.yaml", "version: 1\nchecksum: {1: a, b: c}")
    assert loans.run("verify", status=1).count("delete it") == 2


FAULT = """
import errno, os, runpy, sys
left, how = int(sys.argv.pop(1)), sys.argv.pop(1)
sync = os.fsync
def faulty(descriptor):
    global left
    left -= 1
    if left < 0 and how == "kill":
        os._exit(9)
    if left < 0:
        raise OSError(errno.ENOSPC, "No space left on device")
    sync(descriptor)
os.fsync = faulty
runpy.run_module("mathema", run_name="__main__")
"""


def test_a_full_disk_loses_nothing(loans):
    before = loans.record.read_bytes()
    loans.edit("loans.py", "0.05", "0.04")
    assert "No space left" in loans.python("-c", FAULT, 0, "full", "verify", status=2)
    assert loans.record.read_bytes() == before
    assert "0 fresh" in loans.run("verify")


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("writes", range(4))
def test_a_run_killed_at_any_write_is_finished_by_the_next(loans, writes):
    loans.run("lock", "net")
    loans.edit("loans.py", "def net(", "def left(")
    loans.python("-c", FAULT, writes, "kill", "verify", status=9)
    loans.run("verify")
    assert os.listdir(loans.record.parent) == ["loans.left.yaml"]
    loans.edit("loans.py", "price * kept", "kept * price")
    assert "its code changed" in loans.run("verify", status=1)


@pytest.mark.slow
def test_runs_at_once_lose_nothing(loans):
    loans.edit("loans.py", "0.05", "0.04")
    commands = (["verify"], ["verify", "--all"], ["lock", "net"], ["lock", "rate"])
    options = {"cwd": loans.root, "env": loans.env, "stdout": subprocess.DEVNULL}
    runs = [subprocess.Popen([sys.executable, "-m", "mathema", *c], **options) for c in commands]
    assert [run.wait() for run in runs] == [0] * 4
    functions = loans.json("verify")["functions"]
    assert [(each["why"], each["lock"]) for each in functions] == [("fresh", "tester")] * 2


def test_shards_cover_each_function_once(project):
    body = 'def {}(x):\n    """Claims:\n    for x in {{1}}, f(x) == x\n    """\n    return x\n'
    project.write("m.py", "".join(body.format(name) for name in "abc"))
    for command in ("check", "verify"):
        shards = [project.json(command, "--shard", shard) for shard in ("1/2", "2/2", "4/4")]
        keys = [[function["key"] for function in shard["functions"]] for shard in shards]
        assert keys == [["m.a", "m.c"], ["m.b"], []]
    project.run("verify", "--shard", "3/2", status=2)


@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_run_that_ends_while_writing_keeps_the_records_that_it_finished(project, how):
    body = 'def {}(x):\n    """Claims:\n    f(1) == 1\n    """\n    return x\n'
    project.write("m.py", "".join(body.format(name) for name in "abc"))
    project.run("verify", "a")
    fault = FAULT.replace("left -= 1", "left -= os.path.exists('.mathema/verified/m.b.yaml')")
    project.python("-c", fault, 0, how, "verify", "b", "c", status=9 if how == "kill" else 2)
    assert sorted(os.listdir(project.root / ".mathema/verified")) == ["m.a.yaml", "m.b.yaml"]
    assert "2 fresh, 1 checked" in project.run("verify")


def test_a_run_with_fewer_plugins_leaves_a_stronger_record_alone(loans):
    loans.edit("loans.py", "{0, 10}", "[0, 10]")
    loans.edit("loans.py", "0.05 * years", "float.fromhex((0.05 * years).hex())")
    loans.run("verify")
    data = yaml.safe_load(loans.record.read_text())
    data["claims"]["below"]["lines"]["mathematics"] = {"verdict": "proven"}
    restamp(loans.record, claims=data["claims"], versions={**data["versions"], "mathema-x": "1"})
    before = loans.record.read_bytes()
    for edit in (("kept", "kept"), ("0.05", "0.04")):
        loans.edit("loans.py", *edit)
        output = loans.run("verify")
        assert "mathema-x, not installed here" in output
        assert "weakened" not in output
        assert loans.record.read_bytes() == before
    loans.edit("loans.py", "0.04", "-0.04")
    assert "invalidated" in loans.run("verify", status=1)


@pytest.mark.parametrize("builtin", [False, True])
def test_a_verdict_that_the_clock_cut_short_is_never_fresh(loans, builtin):
    claims = yaml.safe_load(loans.record.read_text())["claims"]
    claims["below"]["lines"]["computation"] = {"verdict": "unknown", "reason": "timeout"}
    restamp(loans.record, claims={"below": {**claims["below"], "builtin": builtin}})
    assert "the last check ended in a timeout" in loans.run("verify")
    assert "1 fresh" in loans.run("verify")
