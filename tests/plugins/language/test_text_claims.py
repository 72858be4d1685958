"""Whole claims about text, true and false, through the public API."""

import html
import re

import mathema
import pytest
from mathema.verdict.check import Check

UNSAFE = re.compile(r"[^a-z0-9]+")
CODE = re.compile(r"^[A-Z]{2}\d{3}$")
ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
ROT = str.maketrans("abcxyz", "xyzabc")
U, A = "for s in L[unicode], ", "for s in L[ascii], "
W = U + "n in [0, 30] subset Z, "
STABLE = "f(f(s)) == f(s)"


def slug(s):
    return UNSAFE.sub("-", s.lower()).strip("-")


def short_slug(s):
    return slug(s)[:20]


def escape(s):
    return s.replace("&", "&amp;").replace("<", "&lt;")


def round_trip(s):
    return escape(s).replace("&lt;", "<").replace("&amp;", "&")


def bad_round_trip(s):
    return escape(s).replace("&amp;", "&").replace("&lt;", "<")


def unquoted(s):
    quoted = '"' + s.replace('"', '""') + '"'
    return quoted[1:-1].replace('""', '"')


def by_table(s):
    return "".join(ENTITIES.get(c, c) for c in s)


def backslashed(s):
    out = ["'"]
    for c in s:
        if c == "\0":
            continue
        if c in "'\\":
            out.append("\\")
        out.append(c)
    return "".join(out) + "'"


def snake(s):
    out = ""
    for c in s:
        low = c.lower()
        out += "_" + low if c.isupper() else c
    return out


def without_repeats(s):
    out, last = "", ""
    for c in s:
        if c != last:
            out += c
        last = c
    return out


def mask(s):
    return "*" * (len(s) - 4) + s[-4:]


def clip(s, n):
    return s if len(s) <= n else s[: n - 1] + "…"


def with_slash(s):
    return s if s.endswith("/") else s + "/"


def checked(s):
    if not s.strip():
        raise ValueError(f"blank name {s!r}")
    return s.strip()


def is_code(s):
    return CODE.match(s) is not None


def key(s):
    head, _, _ = s.partition("=")
    return head


def initial(s):
    return s[0].upper()


def doubled(s):
    for _ in range(len(s)):
        s = s + "x"
    return s


TRUE = [
    (slug, U + STABLE),
    (slug, U + 'f(s) in L["([a-z0-9]+(-[a-z0-9]+)*)?"]'),
    (short_slug, U + 'len(f(s)) <= 20 and "--" not in f(s)'),
    (round_trip, U + "f(s) == s"),
    (unquoted, U + "f(s) == s"),
    (escape, "for a in L[unicode], b in L[unicode], f(a + b) == f(a) + f(b)"),
    (html.escape, U + '"<" not in f(s) and len(f(s)) <= 6*len(s)'),
    (by_table, U + '">" not in f(s)'),
    (backslashed, U + "2 <= len(f(s)) <= 2*len(s) + 2"),
    (snake, A + STABLE),
    (lambda s: "{%s}" % s, U + "f(s)[1:-1] == s"),  # noqa: UP031
    (lambda s, n: s.ljust(n), W + "f(s, n)[:len(s)] == s"),
    (mask, U + "len(f(s)) == len(s)"),
    (clip, U + "n in [1, 30] subset Z, len(f(s, n)) <= n"),
    (with_slash, U + STABLE),
    (checked, U + 'raises(f(s), ValueError) or f(s) != ""'),
    (is_code, U + "f(s) => len(s) <= 6"),
    (key, U + '"=" not in f(s)'),
    (initial, 'for s in L[ascii] \\ {""}, len(f(s)) == 1'),
    (lambda s: s.upper(), A + "len(f(s)) == len(s)"),
    (lambda s: s.casefold(), U + STABLE),
    (lambda s: s.swapcase(), A + "f(f(s)) == s"),
    (lambda s: s.strip().lower(), U + STABLE),
    (lambda s: s[:1].upper() + s[1:], A + STABLE),
    (lambda s: s.translate(ROT), U + "f(f(s)) == s"),
    (lambda s: s[::-1], U + "f(f(s)) == s"),
    (lambda s: "".join([c for c in s if c.isdigit()]), U + STABLE),
    (lambda s: len(s.split(",")), U + "1 <= f(s) <= len(s) + 1"),
    (lambda s: ",".join(s.split(",")), U + "f(s) == s"),
    (lambda s, n: s.center(n), W + "len(f(s, n)) == max(len(s), n) and s in f(s, n)"),
    (lambda s, n: s.zfill(n), W + "len(f(s, n)) >= n"),
    (lambda s, n: s.ljust(n)[:n], W + "len(f(s, n)) == n"),
    (lambda s, n: s[:n] + s[n:], U + "n in Z, f(s, n) == s"),
    (lambda s, n: s[:n], W + "f(f(s, n), n) == f(s, n)"),
    (lambda s, n: s.upper().rjust(n), A + "n in [0, 9] subset Z, len(f(s, n)) == max(n, len(s))"),
    (lambda s: f"[{s:>8}]", U + "len(f(s)) >= 10"),
    (lambda s: ("id:" + s).removeprefix("id:"), U + "f(s) == s"),
    (lambda n: f"INV-{n:06d}", "for n in [0, 999999] subset Z, len(f(n)) == 10"),
    (lambda s: s.replace("-", ""), r'for s in L["\d{4}-\d\d-\d\d"], len(f(s)) == 8'),
]

FALSE = [
    (short_slug, U + STABLE, None),
    (slug, 'for s in L[unicode] \\ {""}, f(s) != ""', " "),
    (bad_round_trip, U + "f(s) == s", "&lt;"),
    (escape, U + STABLE, "&"),
    (is_code, U + "f(s) => len(s) == 5", "AA000\n"),
    (initial, U + "len(f(s)) == 1", ""),
    (mask, U + "assuming len(s) >= 1, f(s) != s", "a"),
    (clip, W + "len(f(s, n)) <= n", "a"),
    (lambda s: s.lower(), U + "len(f(s)) == len(s)", "İ"),
    (lambda s: s.lower(), "for s in L[unicode], t in L[unicode], f(s + t) == f(s) + f(t)", None),
    (lambda s: s.upper(), "for s in L[latin-1], f(s) in L[latin-1]", None),
    (lambda s: s.swapcase(), U + "f(f(s)) == s", None),
    (lambda s: s.title(), U + STABLE, None),
    (lambda s: s.replace("../", ""), U + '"../" not in f(s)', None),
    (lambda s: s.replace("\r\n", "\n"), U + STABLE, "\r\r\n"),
    (lambda s: " ".join(s.split(" ")), U + '"  " not in f(s)', "  "),
    (lambda s: (s + ".txt").rstrip(".txt"), U + "f(s) == s", None),  # noqa: B005
    (lambda s: s.encode().decode(), U + "f(s) == s", None),  # any surrogate
    (lambda s: int(s) if s.isdigit() else 0, U + "f(s) >= 0", "²"),
    (lambda s: s if len(s) != 137 else "", U + "f(s) == s", "a" * 137),
    (lambda s, n: s[-n:], W + "len(f(s, n)) <= n", "a"),
]


def lines(function, claim):
    return mathema.check(function, claims=[claim], isolate=False).probes[:2]


@pytest.mark.parametrize(("function", "claim"), TRUE)
def test_a_true_claim_is_proven_on_both_lines(function, claim, monkeypatch):
    monkeypatch.setattr(Check, "draws", (40, 10, 10))
    assert [(p.verdict, p.verdict == "proven" or p.note) for p in lines(function, claim)] == [
        ("proven", True)
    ] * 2


@pytest.mark.parametrize(("function", "claim", "witness"), FALSE)
def test_a_false_claim_is_falsified_by_a_small_witness(function, claim, witness):
    mathematics, _ = lines(function, claim)
    assert mathematics.verdict == "falsified"
    assert "fault" not in mathematics.note
    assert witness in (None, mathematics.witness["s"])


@pytest.mark.parametrize(
    ("function", "claim"),
    [
        (without_repeats, U + STABLE),
        (doubled, U + "len(f(s)) == 2*len(s)"),
        (lambda s: "".join(sorted(s)), U + STABLE),
        (lambda s: re.sub(r"(a)\1|b*", "", s), U + "len(f(s)) <= len(s)"),
    ],
)
def test_what_no_prover_takes_still_holds(function, claim, monkeypatch):
    monkeypatch.setattr(Check, "draws", (60, 10, 60))
    assert lines(function, claim)[0].verdict == "holds"


def test_text_that_may_outgrow_the_memory_has_no_proof_of_its_run():
    claim = "for n in [-1e30, 3] subset Z, len(f(n)) <= 3"
    assert [p.verdict for p in lines(lambda n: "-" * n, claim)] == ["proven", "falsified"]
