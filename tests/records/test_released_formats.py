"""What a release stored opens whole. Never rewrite the files in `version_1` and `rules_1`."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml
from mathema_records import acceptances, entries, freshness
from mathema_records.store import Store, Stored

FILES = Path(__file__).with_name("version_1")


@pytest.mark.xfail(
    sys.version_info < (3, 11),
    reason="its deep lock reaches an enum, whose metaclass has had another name since 3.11",
    strict=True,
)
def test_version_1_keeps_its_verdicts_witnesses_acceptances_and_locks(project):
    shutil.copytree(FILES / "mathema", project.root / ".mathema")
    shutil.copy(FILES / "loans.py.txt", project.root / "loans.py")
    report = project.json("verify")
    assert report["findings"] == []
    assert [each["lock"] for each in report["functions"]] == ["tester", "tester"]
    (below,), (unit,) = (each["claims"] for each in report["functions"])
    assert (below["verdict"], unit["accepted"]) == ("proven", "discovery")
    assert unit["probes"][1]["witness"]["x"] == 1e16


def stored(project):
    files = (project.root / ".mathema/verified").glob("*.yaml")
    return {each.stem: yaml.safe_load(each.read_text("utf-8")) for each in files}


def test_a_record_of_the_first_rules_is_checked_again_and_keeps_what_people_decided(project):
    released = FILES.with_name("rules_1")
    shutil.copytree(released / "mathema", project.root / ".mathema")
    shutil.copy(released / "stats.py.txt", project.root / "stats.py")
    locks, before = (project.root / ".mathema/meta/locks.yaml").read_bytes(), stored(project)

    report = project.json("verify", "stats.step", "stats.checksum")
    why = f"the rules of verdicts changed from revision 1 to {freshness.RULES}"
    assert report["findings"] == []
    assert [(each["why"], each["lock"]) for each in report["functions"] if each["lock"]] == [
        (why, "tester")
    ]
    claims = {c["name"]: c for each in report["functions"] for c in each["claims"]}
    accepted = [claims[name]["accepted"] for name in ("unit", "two", "sampled")]
    assert accepted == ["discovery", "historical", "evidence"]

    after = stored(project)
    for key in ("stats.step", "stats.checksum"):
        assert after[key]["versions"]["verdict rules"] == str(freshness.RULES)
        assert after[key]["acceptances"] == before[key]["acceptances"]
        assert after[key].get("lock") == before[key].get("lock")
        for name, entry in before[key]["claims"].items():
            assert {*entry.get("witnesses", ())} <= {
                *after[key]["claims"][name].get("witnesses", ())
            }
    assert (project.root / ".mathema/meta/locks.yaml").read_bytes() == locks
    assert project.json("verify", "stats.step")["functions"][0]["why"] == "fresh"
    assert "the rules of verdicts changed" in project.run(
        "compendium", "export", "--library-version", "1", status=2
    )


@pytest.mark.parametrize("platform", ["", "cpython 3.9.0 elsewhere"])
def test_no_cache_and_no_platform_excuses_a_record_from_new_rules(loans, monkeypatch, platform):
    if platform:
        store = Store(loans.root)
        record = store.read("loans.net")
        record.platform = platform
        store.write(record)
        loans.run("verify")
    assert "1 fresh" in loans.run("verify")
    monkeypatch.setattr(freshness, "RULES", freshness.RULES + 1)
    assert "the rules of verdicts changed" in loans.run("verify")
    assert stored(loans)["loans.net"]["versions"]["verdict rules"] == str(freshness.RULES)
    assert "1 fresh" in loans.run("verify")


@pytest.mark.parametrize("rules_changed, status", [(True, None), (False, "weakened")])
def test_a_proof_under_other_rules_is_not_a_mark_to_fall_from(project, rules_changed, status):
    claim = '"""Claims:\n    up: for n in N, f(n) >= 1\n    """'
    project.write(
        "sums.py", f"import zlib\ndef f(n):\n    {claim}\n    return zlib.adler32(b'%d' % n)"
    )
    project.run("verify")
    store = Store(project.root)
    record = store.read("sums.f")
    record.claims["up"]["lines"]["mathematics"] = {"verdict": "proven"}
    if rules_changed:
        del record.versions["verdict rules"]
    store.write(record)
    project.run("verify", "--all")
    assert store.read("sums.f").claims["up"].get("status") == status


@pytest.mark.parametrize(
    "then, now, stands",
    [
        ("falsified/falsified", "proven/falsified", True),
        ("holds/holds", "proven/holds", True),
        ("proven/falsified", "falsified/falsified", False),
        ("proven/falsified", "proven/holds", False),
        ("proven/holds", "proven/falsified", False),
        ("proven/falsified", "proven/falsified/falsified", False),
    ],
)
def test_an_acceptance_outlives_a_line_that_improves(then, now, stands):
    lines = {str(i): {"verdict": verdict} for i, verdict in enumerate(now.split("/"))}
    entry = {"statement": "f(x) == 1", "lines": lines}
    about = {"of": entries.identity(entries.claim_of("c", entry)), "form": "0", "verdicts": then}
    record = Stored("f", claims={"c": entry}, acceptances=[{"claim": "c", "as": "risk", **about}])
    assert bool(acceptances.in_force(record, "0")) == stands
