"""Short texts are spelt out, and the graph of each use gives what Python does."""

import re

import mathema
import pytest
from mathema import ir
from mathema.plugin import Goal
from mathema.routing import ProofSession
from mathema.search.trials import Trials
from mathema.testing import lift
from mathema_python import prover, questions
from mathema_python.letters import word_of
from mathema_python.regular import pattern_of
from mathema_python.spelling import Speller

N, X = ir.var("n", "int"), ir.var("x")
NUMBERS = (-300, -256, -100, -17, -16, -10, -9, -2, -1, 0, 1, 2, 7, 9, 10, 15, 16, 99, 255, 1000)
FLOATS = (-12.25, -0.04, -0.0, 0.0, 0.05, 0.15, 0.25, 0.95, 2.5, 9.96, 99.95, 999.96, 1234.5)


def speller(box):
    def bounds(node):
        return ir.bounds(node, box)

    return Speller(bounds, bounds, {}, in_floats=True)


def written(spelling, env):
    (word,) = (word for when, word in spelling.options if ir.float_evaluator([when])(env)[0])
    places = ir.float_evaluator([each.index for each in word])(env)
    return "".join(each.table[at] for each, at in zip(word, places, strict=True))


@pytest.mark.parametrize("spec", ["d", "05d", "+,", "08,d", "#b", "#06X", "o", "1^7x", " =6_b"])
def test_an_int_is_written_as_python_writes_it(spec):
    spelling = speller({N: ir.Range(-300, 1000)}).spell(ir.apply("str.format", N, spec))
    assert spelling.is_whole
    assert [written(spelling, {"n": n}) for n in NUMBERS] == [format(n, spec) for n in NUMBERS]


@pytest.mark.parametrize("spec", [".0f", ".1f", "+08.2f", ",.1f", "f", "#.0f"])
def test_a_float_is_written_as_python_writes_it(spec):
    spelling = speller({X: ir.Range(-20, 2000)}).spell(ir.apply("str.format", X, spec))
    assert [written(spelling, {"x": x}) for x in FLOATS] == [format(x, spec) for x in FLOATS]


USES = """[ord(c) for c in t]; t[::2]; t[::-2]; list(reversed(t)); list(t.upper()); list(t[1:-1])
list(t.lstrip("-0")); list(t.rstrip("0")); list(t.replace("1", "ab")); list(t[k % 3 :]); t < "10"
list(t[k % 2]); list("0" * (k % 3) + t); list(t.zfill(4)); t.rfind("1"); t.rpartition("1")
t.split("1"); t.rsplit("0", 1); (" " + t + " x").split(None, 1); t[-1] in "1ab"; t[-1].isdigit()
"0123456789abcdef".index(t[-1]); int(t, 16); int(t[-1]); int(f"{n:#b}", 2); int(f"{n:04d}")
re.findall(r"([0-9])(1)?", t); re.split("(0)", t); re.sub(r"(1)(.)", r"\\2-\\1", t)
re.sub(r"\\b[a-f]", lambda m: m[0].upper(), t); re.match(r"(-)?(?P<d>\\w+)", t).group(1, "d")
re.search(r"(?<=1)\\d|$", t).span(); list(chr(65 + n % 26)); list("%3d|%-3s|%02X%%" % (n, t, k))
float("%.1f" % (n / 8)); list("{a:03d}{0}".format(t, a=n)); list("".join(c * 2 for c in t))"""


@pytest.mark.parametrize("use", re.split("; |\n", USES))
def test_a_use_of_a_short_text_agrees(graph, use):
    source = f"import re\ndef f(n, k):\n    t = format(n * 33 + k, 'x')\n    return {use}"
    assert graph(source, bounded=True).compare() == 1


PATTERNS = ["a*b", "^a|b$", "(a|ab)(c|bc)?$", "(?i)[a-b]{2,3}", r"[^a]\Z", "a?.+?", r"\w\d"]
TEXTS = ["", "a", "b", "ab", "aB", "abc", "aab", "b\n", "\n", "a1", "cab"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_finds_what_python_finds(pattern):
    for how in ("fullmatch", "match", "search"):
        found = [pattern_of(pattern).finds(how, word_of(text)).data for text in TEXTS]
        assert found == [bool(getattr(re, how)(pattern, text)) for text in TEXTS]


@pytest.mark.parametrize("name", ["contains", "find", "count", "startswith", "endswith", "eq"])
def test_a_question_has_the_answer_that_python_gives(name):
    op = name if name == "eq" else f"str.{name}"
    question = ir.apply(op, ir.var("s", "str"), ir.var("t", "str"))
    for text in TEXTS:
        for part in ("a", "b") if name == "count" else TEXTS:
            answer = questions.answer(question, [word_of(text), word_of(part)])
            assert answer.data == ir.OPS[op].run(text, part)


def test_what_is_not_spelt_out_may_be_anything():
    is_short = ir.apply("le", ir.apply("str.len", ir.apply("str.decimal", N)), 8)
    assert prover.prove(Goal(is_short, {N: ir.Range(0)}), ProofSession(300)) is None
    assert prover.prove(Goal(is_short, {N: ir.Range(0, 10**8)}), ProofSession(300)) is None
    assert prover.prove(Goal(is_short, {N: ir.Range(0, 10**8 - 1)}), ProofSession(300))


def check_digit(number: str) -> int:
    return -sum(int(c) * (3 if i % 2 else 1) for i, c in enumerate(number)) % 10


def is_valid(number: str) -> bool:
    return check_digit(number[:-1]) == int(number[-1])


def with_check_digit(number: str) -> bool:
    return is_valid(number + str(check_digit(number)))


def to_hex(r: int, g: int) -> str:
    return f"#{r:02x}{g:02x}"


def marked(name: str) -> str:
    return re.sub(r"([A-Z])", r"_\1", name)


def rare(code: str) -> int:
    return int(int(code, 36) != 123_456_789_012)


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize(
    ("function", "claim", "verdict"),
    [
        (with_check_digit, 'for number in L["[0-9]{12}"], f(number)', "proven"),
        (check_digit, 'for number in L["[0-9]+"], 0 <= f(number) <= 9', "proven"),
        (to_hex, 'for r in [0, 255], g in [0, 255], f(r, g) in L["#[0-9a-f]{4}"]', "proven"),
        (to_hex, "for r in [0, 255], g in [0, 256], len(f(r, g)) == 5", "falsified"),
        (marked, 'for name in L["[A-Za-z]+"], "-" not in f(name)', "proven"),
        (marked, 'for name in L["[A-Za-z]+"], "_" not in f(name)', "falsified"),
        (rare, 'for code in L["[0-9a-z]{8}"], f(code) == 1', "falsified"),
    ],
)
def test_claims_on_codes(function, claim, verdict):
    pytest.importorskip("mathema_language")
    assert mathema.check(function, claim, isolate=False).results[0].probes[0].verdict == verdict


def depth(x: float) -> str:
    return f"{-x:.1f}"


def test_a_proof_over_the_reals_does_not_cover_the_sign_of_zero(monkeypatch):
    monkeypatch.setattr(Trials, "sample", lambda *_: None)
    claim = "for x in [-9, 0], len(f(x)) == 3"
    assert mathema.check(depth, claim, isolate=False).results[0].probes[1].verdict != "proven"
    (result,) = lift(depth, X).returns
    assert "library" in ir.operations(result[1])
