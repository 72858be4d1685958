"""The lifter, the axioms and the provers, each held against Python itself."""

import itertools
import re
import sys

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from mathema import ir, testing
from mathema.ir import apply
from mathema.plugin import Goal, Proof
from mathema_language import automata, axioms, patterns, solving
from mathema_language.alphabet import Distinctions
from mathema_language.network import Network

S, T, N = ir.var("s", "str"), ir.var("t", "str"), ir.var("n", "int")
LETTERS = "ab -AßΣİ\n"
texts = st.text(LETTERS, max_size=7)
SMALL = ["".join(each) for size in range(5) for each in itertools.product("ab -Σ", repeat=size)]
SMALL += [a + b for a in LETTERS + "ǅŉ\U0010ffff" for b in ["", *LETTERS]]


def quick(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def rewrites(inner, ends):
    words = st.sampled_from(["a", "ab", "aa", " ", "-", "--", ""])
    c = ir.fresh("str")
    bodies = [
        apply("ite", apply("str.isalpha", c), apply("str.upper", c), ""),
        apply("str.concat", c, "-"),
    ]
    return st.one_of(
        st.builds(apply, st.sampled_from([f"str.{n}" for n in ir.strings.CASES]), inner),
        st.builds(apply, st.sampled_from(["str.lstrip", "str.rstrip", "str.reverse"]), inner),
        st.builds(apply, st.sampled_from(["str.lstrip", "str.rstrip", "str.concat"]), inner, words),
        st.builds(apply, st.just("str.concat"), inner | words, inner),
        st.builds(apply, st.just("str.replace"), inner, words, words),
        st.builds(apply, st.just("str.sub"), inner, st.sampled_from([r"\s+", "[^a]", "-*"]), words),
        st.builds(apply, st.just("str.slice"), inner, ends, ends),
        st.builds(lambda x, at: apply("str.slice", x, at, apply("str.len", x)), inner, ends),
        st.builds(lambda body, x: ir.bind("str.map", [c], body, x), st.sampled_from(bodies), inner),
    )


def terms(ends):
    once = rewrites(st.just(S), ends)
    return once | rewrites(once, ends)


def relations(term):
    size = term.map(lambda x: apply("str.len", x))
    order = st.sampled_from(["eq", "le", "ge", "ne"])
    asks = st.sampled_from(["str.contains", "str.startswith", "str.endswith", "eq"])
    atom = st.one_of(
        st.builds(apply, st.just("eq"), term, term | st.just(S)),
        st.builds(lambda x: apply("eq", ir.substitute(x, {S: x}), x), term),
        st.builds(apply, asks, term, st.sampled_from(["a", "--", " ", "ς", ""])),
        st.builds(apply, order, size, st.just(apply("str.len", S)) | st.integers(0, 3)),
        st.builds(lambda op, x: apply(op, apply("str.count", x, "a"), 1), order, term),
    )
    literal = atom | atom.map(lambda x: apply("not", x))
    return literal | st.builds(apply, st.just("or"), literal, literal)


def holds_on_small_inputs(claim):
    evaluate = ir.float_evaluator([claim])
    numbers = range(-3, 4) if N in claim.free else [0]
    return all(evaluate({"s": s, "n": n})[0] for s in SMALL for n in numbers)


@quick(60)
@given(relations(terms(st.integers(-2, 3))))
def test_what_the_automata_prove_is_true(claim):
    if testing.prove(Goal(claim), automata.prove, effort=120):
        assert holds_on_small_inputs(claim)


@quick(15)
@given(relations(terms(st.integers(-2, 3) | st.just(N))))
def test_what_z3_proves_is_true(claim):
    if testing.prove(Goal(claim), solving.prove, effort=60):
        assert holds_on_small_inputs(claim)


@quick(150)
@given(terms(st.integers(-3, 3)), texts)
def test_some_run_of_the_machines_writes_what_python_does(term, text):
    network = Network()
    wire = network.wire(term)
    if network.inputs != [S] or "str.concat" in ir.operations(term):
        reject()
    runs = {(network.start, "")}
    for turn, c in [(0, ""), *((0, c) for c in text), (1, "")]:
        runs = {
            (after, written + signals[wire][0])
            for state, written in runs
            for after, signals in network.step(state, turn, c)
        }
    written = {each for _, each in runs}
    assert ir.float_evaluator([term])({"s": text})[0] in written
    assert len(written) == 1 or "Σ" in text


@quick(50)
@given(
    relations(terms(st.just(N) | st.integers(-2, 2))),
    texts,
    texts,
    st.integers(-4, 4) | st.integers(-120, 120),
)
def test_every_axiom_is_true(claim, s, t, n):
    more = [apply(f"str.{name}", S, T) for name in ("find", "count")]
    more += [apply("str.repeat", T, N), apply("str.decimal", N), apply("str.replace", S, T, "ab")]
    halves = apply("str.slice", S, 0, N), apply("str.slice", S, N, 5)
    both = apply("str.concat", S, T)
    more += [
        apply("str.concat", *halves),
        apply("str.slice", both, 0, N),
        apply("str.slice", both, N, 9),
    ]
    facts = axioms.axioms([claim, *more, apply("str.fullmatch", S, "a{1,3}b?")])
    assert set(ir.float_evaluator(facts)({"s": s, "t": t, "n": n})) == {True}


PIECES = ["a", "b", ".", r"\s", "[^a]", r"[\w-]", "(a|b-|)", "(?:ab)", r"\n"]
COUNTS = ["", "", "*", "+", "?", "{2}", "{1,2}?"]


@quick(150)
@given(
    st.sampled_from(["", "^", "(?s)", "(?a)"]),
    st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(COUNTS)), max_size=3),
    st.sampled_from(["", "$", r"\Z", "|b"]),
    st.sampled_from(["fullmatch", "match", "search"]),
)
def test_a_recogniser_agrees_with_re(start, parts, end, how):
    pattern = start + "".join(map("".join, parts)) + end
    if start == "^" and end == "|b":
        reject()
    recogniser = patterns.Recogniser(patterns.parse(pattern, how))
    for text in ("".join(t) for n in range(4) for t in itertools.product("ab\né-", repeat=n)):
        found = recogniser.verdict(recogniser.read(recogniser.start, text), True)
        assert found == bool(getattr(re, how)(pattern, text)), text


def test_the_facts_about_unicode_that_the_provers_rest_on():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    assert re.findall(r"\s", everything) == list(filter(str.isspace, everything))
    for c in Distinctions(maps={"upper", "lower", "title", "casefold", "swapcase"}).letters():
        sizes = {len(getattr(c, name)()) for name in ir.strings.CASES}
        assert sizes <= set(range(1, axioms.LONGEST_IMAGE + 1))


@pytest.mark.parametrize(
    "claim",
    [
        apply("not", apply("str.search", S, "[\U0010fff0-\U0010ffff]")),  # beyond z3's characters
        apply("eq", apply("str.slice", S, 0, 1), apply("str.slice", S, 1, 2)),
        ir.implies(
            apply("str.fullmatch", S, "[^a-z]{2}"),
            apply("str.startswith", S, apply("str.slice", S, 1, 2)),
        ),
        apply("not", apply("str.contains", apply("str.lower", apply("str.sub", S, "ς", "")), "ς")),
        apply(
            "not", apply("str.contains", apply("str.lower", apply("str.sub", S, "[kK]", "")), "k")
        ),
        apply("eq", apply("str.concat", S, T), apply("str.concat", T, S)),
    ],
)
def test_a_claim_that_few_characters_break_is_not_proven(claim):
    assert not isinstance(testing.prove(Goal(claim), effort=200), Proof)


def test_no_other_prover_is_shown_text():
    goal = Goal(apply("le", apply("str.len", apply("str.lstrip", S)), apply("str.len", S)))
    assert testing.prove(goal, skip=["automata", "strings"]) is None
    assert isinstance(testing.prove(goal), Proof)


def pads(s, t, n):
    return s.ljust(n), s.rjust(n, "."), s.center(n), s.zfill(n), f"{s:^6}|{n:4}|{n:04d}|{t:*>3}"


def cuts(s, t, n):
    return s[n:], s[:n], s[-2:n], s[::-1], s * n, s.removeprefix(t), s.removesuffix(t), s[n]


def searches(s, t, n):
    found = s.find(t), s.count(t), t in s, s.startswith((t, "a")), s.endswith(t), bool(s)
    return found, s.replace(t, "x"), s.strip(t), s.partition(t), s.index(t)


def pieces(s, t, n):
    joined = t.join(s.split()), "+".join([s, t, str(n)]), "{1}{0:>3}".format(s, t)  # noqa: UP030, UP032
    return joined, "/".join(s.split(t)), len(s.split(t)), s.split(t)[0]


def characters(s, t, n):
    table = str.maketrans("ab", "ba", " ")
    kept = "".join(c.lower() if c.isupper() else t for c in s if c not in "-\n")
    return kept, s.translate(table), re.sub("[A-Z]", "_", s, flags=re.I), not re.match("a+$", s)


def loops(s, t, n):
    text, parts, kept = t, ["<", t], t
    for c in s:
        if c == "-":
            continue
        text += c
        if c.isalpha():
            kept = kept + c + t
            parts.append(c.upper())
        parts.append("," if n > 0 else ";")
    return text, "".join(parts), kept, "%s{%s}" % (s, n)  # noqa: UP031


@pytest.mark.parametrize("function", [pads, cuts, searches, pieces, characters, loops])
def test_lifted_text_does_what_python_does(function):
    lifted = testing.lift(function, S, T, N, box={N: ir.Range(-9, 9)})
    ((_, value),) = lifted.returns

    def flat(each):
        return [x for part in each for x in flat(part)] if type(each) is tuple else [each]

    assert all(each.error is not ir.Unlifted for each in lifted.failures)
    fails = ir.float_evaluator([each.condition for each in lifted.failures])
    evaluate = ir.float_evaluator([ir.node(each) for each in flat(value)])
    inputs = itertools.product([*SMALL[:60], "-ab", "Ab a b", "a\n"], ["", "a", "ab"], range(-3, 7))
    for s, t, n in inputs:
        env = {"s": s, "t": t, "n": n}
        errors = [
            f.error for f, happens in zip(lifted.failures, fails(env), strict=True) if happens
        ]
        if errors:
            pytest.raises(errors[0], function, s, t, n)
        else:
            assert list(evaluate(env)) == flat(function(s, t, n)), env
