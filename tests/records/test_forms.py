import pytest
from mathema_records.forms import definitions

BASE = """
def f(x, scale=2):
    total = 0
    for item in [x * k for k in range(3)]:
        total += item * LIMIT
    return f(x - 1) if x else (lambda y: y * scale)(total)
"""


@pytest.fixture
def form(tmp_path):
    def of(source):
        (tmp_path / "m.py").write_bytes(source.encode())
        return definitions(tmp_path / "m.py")[0].form.digest

    return of


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("f(x", "other(x"),
        ("total", "acc"),
        ("scale", "factor"),
        ("k for k", "LIMIT for LIMIT"),
        ("    total = 0", '    """Docs."""\n\n    total: int = (\n0)  # why'),
        ("(x, scale=2):", "(x: float, scale: int = 2,) -> float:"),
        ("\n", "\r\n"),
        ("\ndef", "\ufeff\n\ndef"),
    ],
)
def test_what_does_not_change_the_form(form, old, new):
    assert form(BASE.replace(old, new)) == form(BASE)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("def f(x): return x + 1", "def f(x): return x + 1.0"),
        ("def f(x): return x + 1", "def f(x): return x + True"),
        ("def f(x): return x[1:]", "def f(x): return x[:1]"),
        ("def f(x=1): return x", "def f(x=2): return x"),
        ("def f(a, b): return a - b", "def f(a, b): return b - a"),
        ("def f(*, a=1, b): return a", "def f(*, a, b=1): return a"),
        ("def f(x): return x", "@cache\ndef f(x): return x"),
        ("def f(): return K + (lambda K: K)(1)", "def f(): return J + (lambda J: J)(1)"),
        ("def f(): return [K for K in K]", "def f(): return [J for J in J]"),
        (
            "def f(): return (lambda a, b: a)(a=1, b=2)",
            "def f(): return (lambda b, a: b)(a=1, b=2)",
        ),
        ("def f():\n global a\n a = 1", "def f():\n global a\n b = 1"),
        ("def f(a): return locals()", "def f(b): return locals()"),
        ("def f():\n from m import a\n return a", "def f():\n from m import b\n return b"),
        ("def f(x):\n if x:\n  g()\n h()", "def f(x):\n if x:\n  g()\n  h()"),
        ("def f(x): return f'{x:.1f}'", "def f(x): return f'{x:.2f}'"),
    ],
)
def test_what_does(form, first, second):
    assert form(first) != form(second)


def test_forms_are_the_same_in_every_release_and_python(form):
    odd = """
@deco(1)
async def g(a, /, b=0x10, *rest, c=b"\\xff", **more):
    import os.path as p, math
    try:
        with open(a) as file:
            match b:
                case {"k": [1, *tail], **others} | None if (n := len(rest)):
                    return f"é{a!r:>{b}}{c=} {{x}}" "tail"
    except (KeyError, OSError) as error:
        raise ValueError(u"x") from error
    return {**more, 1: a[1:, ...]}, 1e400, 2j, {i async for i in p}
"""
    assert (form(BASE), form(odd)) == ("8de2079fc2b5", "100139f2624e")
