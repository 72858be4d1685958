import ast
import difflib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mathema.sources.claim import Claim
from mathema.sources.docstrings import docstring_claims
from mathema_audit.docstring_writing import put_in_docstrings

SOURCE = '''\
# coding: latin-1
def fee(x):
    """Caf\xe9 fee.

    Claims:
        same: for x in [0,1], f(x)>=0
        top: for x in [0, 1],
            f(x) <= 2
        mine: for x in [0, 1], f(x) < 9

    Notes:
        Kept.
    """
    return x  # \xe9\t


def bare(x):
    # stays with its statement
    return x'''
FILE = """\
# by hand
shop.fee:
  claims:
    - {name: same, statement: "for x in [0, 1], f(x) >= 0"}
    - name: top
      statement: for x in [0, 1], f(x) <= 1  # tight
    - {name: loose, statement: f(x) == x, tolerance: 0.1}
shop.bare:
  claims:
    - name: odd
      statement: for x in [-1, 1] \\ {0}, f(x) != 0
"""


def crlf(text, encoding="latin-1"):
    return text.replace("\n", "\r\n").encode(encoding)


@pytest.fixture
def shop(project):
    project.source = project.write("shop.py", crlf(SOURCE))
    project.file = project.write("claims/shop.claims.yaml", crlf(FILE))
    project.source.chmod(0o755)
    project.commit()
    return project


def test_drift_is_reported_and_nothing_is_written(shop):
    drift = shop.json("docsync", status=1)["drift"]
    found = [(each["name"], each["kind"]) for each in drift]
    assert found == [("top", "differs"), ("mine", "docstring-only"), ("odd", "file-only")]
    assert (drift[0]["docstring"]["line"], drift[0]["claims_file"]["line"]) == (7, 6)
    assert shop.git("status", "--porcelain") == ""


def test_writing_docstrings_keeps_every_other_byte(shop):
    mode = shop.source.stat().st_mode
    assert "1 claim adrift, 2 mended" in shop.run("docsync", "--write-docstrings", status=1)
    odd = "    odd: for x in [-1, 1] \\\\ {0}, f(x) != 0"
    expected = SOURCE.replace("[0, 1],\n            f(x) <= 2", "[0, 1], f(x) <= 1").replace(
        "    # stays", f'    """\n    Claims:\n    {odd}\n    """\n    # stays'
    )
    assert (shop.source.read_bytes(), shop.source.stat().st_mode) == (crlf(expected), mode)
    assert shop.file.read_bytes() == crlf(FILE)
    shop.run("docsync", "--write")
    assert "0 claims adrift" in shop.run("docsync")


def test_writing_claims_files_leaves_the_source_alone(shop):
    shop.run("docsync", "--write", status=1)
    mine = "    - name: mine\n      statement: for x in [0, 1], f(x) < 9\n"
    expected = FILE.replace("for x in [0, 1], f(x) <= 1", "'for x in [0, 1], f(x) <= 2'")
    assert shop.file.read_bytes() == crlf(expected.replace("shop.bare", mine + "shop.bare"))
    assert shop.source.read_bytes() == crlf(SOURCE)


def test_with_both_flags_a_conflict_is_left_to_a_person(shop):
    report = shop.json("docsync", "--write", "--write-docstrings", status=1)
    assert [each["name"] for each in report["drift"] if not each["written"]] == ["top"]


def test_a_docstring_that_cannot_be_edited_is_refused(tmp_path):
    for source in ("def f(x): return x\n", "def f(x):\n    'a' \"b\"\n    return x\n"):
        path = tmp_path / "m.py"
        path.write_text(source)
        assert "cannot edit" in put_in_docstrings(path, [(1, Claim("f(x) > 0", "up"))])[0]
        assert path.read_text() == source


DOCSTRINGS = [
    "",
    '"""One line."""',
    "'é and quotes'",
    'r"""Raw \\d.\n\n@Args:\n@    x: a number\n@"""',
    '"""Claims: old: f(x) >= 1"""',
    '"""Text.\n\n@Claims:\n@    old: f(x) >= 1"""',
    '"""Text.\n\n@Claims\n@------\n@old: f(x) >= 1\n\n@Notes\n@-----\n@More.\n@"""',
    '"""\n@Claims:\n@  - old: for x in [0, 1],\n@        f(x) >= 1\n@"""  # noqa',
]
STATEMENTS = ["f(x) > 0", "for x in R \\ {0}, f(x) ≠ 0", 'f(x) == "a"', "f(x) == 'b'"]


@settings(max_examples=80)
@given(
    *map(st.sampled_from, [DOCSTRINGS, STATEMENTS, ["old", "new", ""], ["  ", "    ", "\t"]]),
    *map(st.sampled_from, [["\n", "\r\n", "\r"], ["utf-8", "utf-8-sig"]]),
)
def test_any_docstring_takes_any_claim(tmp_path_factory, docstring, text, name, pad, end, encoding):
    head, tail = f"# é\x0c\n@deco\ndef f(x):\n{pad}", f"\n{pad}return x\n# end"
    source = (head + docstring.replace("@", pad) + tail).replace("\n", end)
    path = tmp_path_factory.mktemp("source") / "m.py"
    path.write_bytes(source.encode(encoding))
    assert put_in_docstrings(path, [(2, Claim(text, name))]) == [""]
    after = path.read_bytes()
    claims = docstring_claims(ast.get_docstring(ast.parse(after).body[0], clean=False))
    names = {name, *["old"] * ("old" in docstring)}
    assert sorted(each.name for each in claims) == sorted(names)
    assert [each.text for each in claims if each.name == name] == [text]
    assert after.startswith(head.replace("\n", end).encode(encoding))
    assert after.endswith(tail.replace("\n", end).encode())
    assert not {*b"\r\n"} & {*after.replace(end.encode(), b"")}
    if name != "old" and docstring.startswith(('"""', 'r"""')):
        changes = difflib.SequenceMatcher(None, source, after.decode(encoding), False).get_opcodes()
        assert {kind for kind, *_ in changes} == {"equal", "insert"}
