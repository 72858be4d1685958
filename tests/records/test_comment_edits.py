"""An edit of comments and layout alone is answered from the last survey."""

import pytest
from mathema.run.session import Session

FEES = '''
import functools


@functools.wraps(abs, assigned=())
def unused(x):
    return x


def fee(amount):
    """What is charged.

    Claims:
        small: for amount in {0, 10}, f(amount) <= 1
    """
    return amount / 2  # half
'''


@pytest.fixture
def fees(project):
    project.write("fees.py", FEES)
    project.run("verify", status=1)
    return project


@pytest.fixture
def searches(monkeypatch):
    """Grows each time that a run looks for functions, which imports them."""
    made, find = [], Session.find
    monkeypatch.setattr(Session, "find", lambda *a, **k: made.append(a) or find(*a, **k))
    return made


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# half", "# a half"),
        ("import functools\n", "# Fees.\n\n\nimport functools\n"),
        ("def fee(amount):\n", "def fee(\n    amount,\n):\n    # Why.\n"),
        ("\n\n@functools", "\r\n@functools"),
        ("import functools", "\ufeffimport functools"),
    ],
)
def test_nothing_is_imported_and_the_report_is_that_of_a_full_survey(fees, searches, old, new):
    fees.edit("fees.py", old, new)
    recalled = fees.json("verify", status=1)
    assert not searches
    (fees.root / ".mathema/cache/last survey").unlink()
    assert fees.json("verify", status=1) == recalled
    assert searches


@pytest.mark.parametrize(("old", "new"), [("amount / 2", "amount / 20"), ("<= 1", "<= 5")])
def test_an_edit_of_code_or_of_a_claim_beside_a_comment_is_seen(fees, old, new):
    fees.edit("fees.py", "# half", "# a share")
    fees.run("verify", status=1)
    fees.edit("fees.py", old, new)
    assert "1 checked" in fees.run("verify")


def test_a_claim_written_in_a_comment_is_still_an_error(fees):
    fees.edit("fees.py", "import functools", "# Claims:\n#   f(x) >= 0\nimport functools")
    assert "they are in a comment" in fees.run("verify", status=2)


@pytest.mark.slow
def test_code_that_reads_its_own_comments_is_imported_again(project):
    project.write(
        "rates.py",
        '''
        import inspect

        # 1
        def rate():
            """Claims:
                low: f() <= 1
            """
            return RATE

        RATE = int(inspect.getcomments(rate)[1:])
        ''',
    )
    project.start("verify")
    project.edit("rates.py", "# 1", "# 2")
    assert "returned 2" in project.start("verify", status=1)
