import json

import pytest
from mathema import MathemaError
from mathema_records import deciding, diffs
from mathema_records.store import Store

SHOP = '''
def net(price: float) -> float:
    """Claims:
        below: for price in [0, 100], f(price) <= price
        positive: for price in [0, 100], f(price) >= 0
    """
    return price * 0.5
'''
RECORD = ".mathema/verified/shop.net.yaml"


@pytest.fixture
def shop(project):
    project.write("shop.py", SHOP)
    project.run("verify")
    project.commit()
    return project


def review(project, *args):
    changes = project.json("review", *args)["changes"]
    return [(each["name"], each["kind"]) for each in changes]


@pytest.mark.slow
def test_claims_added_removed_and_restated(shop):
    assert "no changes" in shop.run("review")
    shop.edit("shop.py", "positive:", "not_negative:")
    shop.edit("shop.py", "<= price", "<= price + 1")
    shop.run("verify")
    shop.write("shop.py", "open('imported', 'w')")
    wanted = [("below", "restated"), ("not_negative", "added"), ("positive", "removed")]
    assert review(shop) == wanted
    shop.commit()
    assert (review(shop), review(shop, "HEAD~1")) == ([], wanted)
    assert not (shop.root / "imported").exists()


@pytest.mark.slow
def test_a_verdict_and_its_acceptance(shop):
    shop.edit("shop.py", "0.5", "1.5")
    shop.run("accept", "net", "below", "--as", "discovery", "--yes", "--note", "a | b\n<b>`")
    assert review(shop) == [("below", "invalidated"), ("below", "accepted"), ("", "rewritten")]
    text = shop.run("review")
    assert "-> falsified" in text and "by tester" in text and "a | b\\n<b>`" in text
    assert "a \\| b`<br>`` <b>` `` |" in shop.run("review", "--format", "markdown")
    shop.commit()
    shop.edit("shop.py", "1.5", "2.5")
    shop.run("verify", status=1)
    assert review(shop) == [("below", "lapsed"), ("", "rewritten")]


@pytest.mark.slow
def test_code_that_changed_under_the_same_verdicts(shop):
    shop.edit("shop.py", "price * 0.5", "price * RATE\nRATE = 0.5")
    shop.run("verify")
    assert ("", "rewritten") in review(shop)
    shop.commit()
    shop.edit("shop.py", "RATE = 0.5", "RATE = 0.05")
    shop.run("verify")
    (change,) = diffs.changes(shop.root)
    assert change.kind == "dependency" and "RATE" in change.note


def test_branches_are_compared_from_where_they_part(project, tmp_path_factory):
    def add_key(name):
        project.write("app/.mathema/meta/policy.yaml", f"version: 1\nkeys: [{{key: {name}}}]")
        project.commit()

    def keys(ref):
        return [(each.kind, each.note) for each in diffs.changes(project.root / "app", ref)]

    add_key("old")
    project.git("branch", "topic")
    add_key("theirs")
    project.git("checkout", "topic")
    add_key("ours")
    ours = [("key removed", "old"), ("key added", "ours")]
    assert keys("main") == keys("main...") == keys("main...topic") == ours
    assert keys("topic...main") == [("key removed", "old"), ("key added", "theirs")]
    assert keys("main..topic") == [("key added", "ours"), ("key removed", "theirs")]
    tree = tmp_path_factory.mktemp("worktrees") / "tree"
    project.git("worktree", "add", "--detach", str(tree))
    project.root = tree / "app"
    project.env["GIT_DIR"] = project.git("rev-parse", "--absolute-git-dir").strip()  # as in a hook
    assert review(project) == []


@pytest.mark.slow
def test_locks(shop):
    shop.run("lock", "net", "--note", "audited")
    assert review(shop) == [("", "locked")]
    shop.commit()
    shop.edit(".mathema/meta/locks.yaml", "audited", "whatever")
    assert review(shop) == [("", "damaged")]
    (shop.root / ".mathema/meta/locks.yaml").unlink()
    assert "no record of who" in shop.run("review")
    shop.git("restore", ".")
    deciding.unlock(Store(shop.root), "shop.net", "new rates", lambda event: event)
    (change,) = diffs.changes(shop.root)
    assert change.kind == "unlocked" and change.note.endswith("new rates")


@pytest.mark.slow
def test_a_rename_is_one_change(shop):
    shop.run("lock", "net")
    shop.commit()
    shop.edit("shop.py", "def net", "def half")
    shop.run("verify")
    assert review(shop) == [("", "renamed")]


def test_damaged_and_deleted_records(shop):
    shop.edit(RECORD, "verdict: ", "verdict: very ")
    assert review(shop) == [("", "damaged")]
    shop.commit()
    (shop.root / RECORD).unlink()
    assert review(shop, "HEAD~1") == [("below", "removed"), ("positive", "removed")]


def test_signing_keys(project):
    project.commit()
    project.write(".mathema/meta/policy.yaml", "version: 1\nkeys: [{name: ada, key: abc}]")
    assert review(project) == [("ada", "key added")]
    project.write(".mathema/meta/policy.yaml", "version: 1\nkeys: 3")
    assert review(project) == [("", "damaged")]


@pytest.mark.slow
def test_a_project_in_a_subfolder_before_and_after_the_first_commit(project):
    project.write("a b/pyproject.toml", "")
    project.write("a b/shop.py", SHOP)
    project.run("verify", "--root", "a b")
    assert "git" in project.run("review", "--root", "a b", status=2)
    project.git("init")
    assert review(project, "--root", "a b") == [("below", "added"), ("positive", "added")]
    project.commit()
    assert review(project, "--root", "a b") == []


@pytest.mark.parametrize(
    "ref", ["nowhere", "--output=x", "", "HEAD:pyproject.toml", "^HEAD", "a..b"]
)
def test_a_bad_revision(project, ref):
    project.commit()
    assert "is not a commit" in project.run("review", "--", ref, status=2)


def test_without_git(project):
    project.env["PATH"] = ""
    assert "needs git" in project.run("review", status=2)


def test_gates_are_asked_and_a_failing_one_is_an_error(project):
    project.write("site/notes-1.0.dist-info/METADATA", "Name: notes\nVersion: 1.0\n")
    project.write("site/notes-1.0.dist-info/entry_points.txt", "[mathema]\nnotes = notes\n")
    project.write(
        "site/notes.py",
        """
        from mathema import Change, Provider, hookimpl

        @hookimpl
        def mathema_gates():
            return [Provider("notes", "notes")]

        def review(root, ref):
            return [Change("paper.md", (root / "name").read_text(), "changed", "1", "2")]
        """,
    )
    project.env["PYTHONPATH"] = str(project.root / "site")
    project.commit()
    project.run("review", "--format", "json", status=2)
    assert "`notes` gate failed" in json.loads(project.stdout)["errors"][0]
    project.write("name", "mean")
    assert review(project) == [("mean", "changed")]
    project.write("pyproject.toml", "[tool.mathema.absent]")
    with pytest.raises(MathemaError, match="no installed plugin"):
        diffs.changes(project.root)
