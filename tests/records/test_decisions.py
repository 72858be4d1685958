"""Acceptances, locks and the PIN."""

import pytest
import yaml

BREAK = ("loans.py", "0.05 * years", "0.05 * (years - 1)")
REWRITE = ("loans.py", "price * kept", "kept * price")
LOCKS = ".mathema/meta/locks.yaml"


def accept(project, kind, *more, status=0):
    return project.run("accept", "net", "below", "--as", kind, *more, stdin="y\n", status=status)


def make_unprovable(project):
    project.edit("loans.py", "0.05 * years", "float.fromhex((0.05 * years).hex())")
    project.edit("loans.py", "{0, 10}", "[0, 10]")


def stored(project):
    return yaml.safe_load(project.record.read_text("utf-8"))


def test_accept_asks_first_and_checks_by_itself(loans):
    make_unprovable(loans)
    loans.record.unlink()
    for answer in ("n\n", ""):
        loans.run("accept", "net", "below", "--as", "evidence", stdin=answer, status=1)
        assert "acceptances" not in stored(loans)
    accept(loans, "evidence", "--note", "reviewed")
    (event,) = stored(loans)["acceptances"]
    assert (event["by"], event["note"], event["form"]) == (
        "tester",
        "reviewed",
        stored(loans)["form"],
    )


def test_evidence_passes_require_proven_until_the_form_changes(loans):
    make_unprovable(loans)
    accept(loans, "evidence")
    loans.run("verify", "--require", "proven")
    loans.edit(*REWRITE)
    assert "lapsed" in loans.run("verify", "--require", "proven", status=1)


def test_a_risk_passes_only_a_lenient_run(loans):
    loans.edit("loans.py", "below: for", "below: assuming years > 99, for")
    loans.run("verify", "--lenient", status=1)
    accept(loans, "risk")
    loans.run("verify", "--lenient")
    loans.run("verify", status=1)


def test_a_discovery_stays_on_record_and_its_correction_is_checked(loans):
    loans.edit(*BREAK)
    assert "try `--as discovery`" in accept(loans, "evidence", status=2)
    corrected = "for price in {{0, 1000}}, years in {{{}, 10}}, f(price, years) <= price"
    accept(loans, "discovery", "--corrected", corrected.format(0.5), status=1)
    assert not (loans.root / "claims").exists()
    loans.run("verify", status=1)
    accept(loans, "discovery", "--corrected", corrected.format(1))
    assert "1 fresh" in loans.run("verify")
    claims = stored(loans)["claims"]
    assert claims["below"]["verdict"] == "falsified"
    assert claims["below_corrected"]["lines"]["mathematics"]["verdict"] == "proven"
    loans.edit("loans.py", "years in {0, 10}", "years in {0, 11}")
    loans.run("verify", status=1)


def test_a_claim_that_no_longer_fits_the_code_can_be_retired(loans):
    loans.edit("loans.py", "net(price, years)", "net(price)")
    loans.edit("loans.py", "1 - rate(years)", "0.5")
    loans.run("verify", status=2)
    accept(loans, "historical")
    loans.run("verify")
    loans.edit(*REWRITE)
    loans.run("verify", status=2)


def test_a_merge_conflict_keeps_the_decisions_of_both_sides(loans):
    make_unprovable(loans)
    loans.edit(
        "loans.py",
        "        below:",
        "        above: for years in [0, 1], f(1.0, years) >= 0\n        below:",
    )
    loans.run("verify")
    loans.commit()
    for name in ("above", "below"):
        loans.git("checkout", "-b", name, "main")
        loans.run("accept", "net", name, "--as", "evidence", "--yes")
        loans.commit()
    loans.git("merge", "above", status=1)
    assert "merge conflict" in loans.run("verify", status=1)
    loans.run("accept", "net", "--as", "reconciled", "--yes")
    loans.run("verify", "--require", "proven")


@pytest.fixture
def locked(loans):
    loans.run("lock", "net", "--note", "audited")
    loans.commit()
    return loans


def test_a_changed_body_trips_the_lock_and_leaves_the_record(locked):
    before, form = locked.record.read_bytes(), stored(locked)["form"]
    locked.edit(*REWRITE)
    (new,) = (each["form"] for each in locked.json("check")["functions"])
    output = locked.run("verify", "--all", status=1)
    for part in (form, new, "audited", "Restore it", "mathema unlock loans.net"):
        assert part in output
    locked.run("lock", "net", status=2)
    locked.run("accept", "net", "--as", "reconciled", "--yes", status=2)
    assert locked.record.read_bytes() == before


def test_docs_claims_layout_and_a_rename_do_not(locked):
    for old, new in (
        ("What is", "All that is"),
        ("{0, 10}", "{0, 9}"),
        ("kept", "k"),
        ("net(", "left("),
    ):
        locked.edit("loans.py", old, new)
    assert "record and lock moved" in locked.run("verify")
    assert list(yaml.safe_load((locked.root / LOCKS).read_text())["locks"]) == ["loans.left"]


def test_a_function_with_no_claims_can_be_locked_and_may_not_vanish(loans):
    loans.write("util.py", "def half(x): return x / 2")
    loans.run("lock", "util.half")
    loans.edit("util.py", "half", "halve")
    assert "renamed from" in loans.run("verify")
    loans.write("util.py", "")
    assert "locked, but gone" in loans.run("verify", status=1)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda p: (p.root / LOCKS).unlink(),
        lambda p: p.write(LOCKS, "version: 1\nlocks: {}"),
        lambda p: p.write(LOCKS, "version: 1\nlocks: ["),
        lambda p: p.edit(LOCKS, "deep:", "1:"),
        lambda p: p.edit(LOCKS, "loans.net:", "loans.rate:"),
        lambda p: p.edit(LOCKS, stored(p)["form"], "abcdefabcdef"),
    ],
)
def test_an_entry_changed_by_hand_fails_every_run_until_it_is_put_right(locked, tamper):
    tamper(locked)
    locked.run("verify", status=1)
    locked.run("verify", "--all", status=1)
    locked.run("lock", "net", status=2)
    locked.git("checkout", ".")
    locked.run("verify")


def test_a_moved_dependency_is_noted_and_trips_a_deep_lock(locked):
    locked.edit("loans.py", "0.05", "0.04")
    assert "since then, dependency `loans.rate` changed" in locked.run("verify")
    locked.run("lock", "net", "--deep")
    locked.run("verify")
    locked.edit("loans.py", "0.04", "0.03")
    assert "with all it reaches" in locked.run("verify", status=1)


def test_unlocking_needs_a_person(locked, at_terminal):
    locked.edit(*REWRITE)
    assert "terminal" in locked.run("unlock", "net", stdin="y\n", status=2)
    locked.run("unlock", "net", "--yes", status=2)
    assert "[y/N]" in at_terminal("unlock", "net", answers=[""], status=1)
    locked.run("verify", status=1)
    at_terminal("unlock", "net", answers=["y"])
    locked.run("verify")
    (event,) = stored(locked)["lock_history"]
    assert (event["event"], event["verified_by"]) == ("unlock", "terminal")


@pytest.mark.slow
def test_with_a_key_registered_only_signed_decisions_pass(locked, at_terminal):
    make_unprovable(locked)
    assert "no PIN is set" in locked.run("pin", "status")
    at_terminal("pin", "set", answers=["1234", "1234", "y"])
    assert "yours is one" in locked.run("pin", "status")
    at_terminal("pin", "rotate", answers=["1234", "98765", "98765"])
    assert "wrong PIN" in at_terminal("unlock", "net", answers=["y", "1234"], status=2)
    at_terminal("unlock", "net", answers=["y", "98765"])
    assert stored(locked)["lock_history"][0]["verified_by"] == "pin"
    accept(locked, "evidence", "--yes", status=2)
    at_terminal("accept", "net", "below", "--as", "evidence", answers=["y", "98765"])
    at_terminal("pin", "remove", answers=["98765"])
    locked.run("verify", "--require", "proven")
    accept(locked, "evidence")
    assert "no registered key signed" in locked.run("verify", status=1)


@pytest.mark.slow
def test_an_unsigned_unlock_fails_until_a_key_holder_reconciles(locked, at_terminal):
    at_terminal("unlock", "net", answers=["y"])
    at_terminal("pin", "set", answers=["1234", "1234", "y"])
    assert "signed the unlock" in locked.run("verify", status=1)
    at_terminal("accept", "net", "--as", "reconciled", answers=["y", "1234"])
    locked.run("verify")


def test_reconciling_keeps_what_checking_afresh_would_not_bring_back(loans):
    loans.edit(*BREAK)
    loans.run("verify", status=1)
    loans.edit("loans.py", "below: for price in {0, 1000}", "other: for price in {0}")
    loans.record.write_text(loans.record.read_text().replace("checksum", "#"))
    loans.run("accept", "net", "--as", "reconciled", "--yes")
    assert "deleted while it was invalidated" in loans.run("verify", status=1)


def test_a_rename_never_writes_over_a_damaged_record(locked):
    locked.record.write_text(damaged := locked.record.read_text() + "edited: true\n")
    locked.edit("loans.py", "def net(", "def left(")
    assert "edited by hand" in locked.run("verify", status=1)
    assert locked.record.read_text() == damaged


def test_a_lock_follows_its_module_into_src_and_its_record_can_be_reconciled(loans):
    loans.write("util.py", "def größe(x): return x / 2")
    loans.run("lock", "util.größe", "--note", "a\x85b\u2028c")
    (loans.root / "util.py").rename(loans.write("src/util.py", ""))
    loans.run("verify")
    (record,) = loans.record.parent.glob("util.*")
    record.write_text("")
    assert "accept util.größe --as reconciled" in loans.run("verify", status=1)
    loans.run("accept", "util.größe", "--as", "reconciled", "--yes")
    loans.edit("src/util.py", "2", "3")
    assert "its code changed" in loans.run("verify", status=1)
