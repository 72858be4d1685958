"""A pattern that the automata cannot follow exactly is read as taking more, never less."""

import re

import pytest
from mathema import ir
from mathema.plugin import Goal
from mathema.routing import ProofSession
from mathema_language import automata

S = ir.var("s", "str")


def matches(text, pattern, how="fullmatch"):
    return ir.apply(f"str.{how}", text, pattern)


def is_proven(conclusion, *assumptions):
    return automata.prove(Goal(conclusion, {}, assumptions), ProofSession()) is not None


def test_lookaround_is_only_used_to_rule_a_match_out():
    found = matches(S, "[A-Z](?=[a-z])", "search")
    assert is_proven(ir.apply("not", found), matches(S, "[a-z]*"))
    assert not is_proven(found, matches(S, "[A-Z]+"))


def test_a_class_that_ignores_case_takes_the_kelvin_sign():
    assert re.fullmatch("(?i)k", "\u212a")
    assert is_proven(matches(S, "[kK\u212a]"), matches(S, "(?i)k"))
    assert not is_proven(matches(S, "[kK]"), matches(S, "(?i)k"))


@pytest.mark.parametrize(
    ("result", "proven"), [("[a-c-]*", True), ("[a-c]*", False), (".+", False)]
)
def test_any_stretch_may_be_replaced(result, proven):
    changed = ir.apply("str.sub", S, "^a|bc{2,}", "-")
    assert is_proven(matches(changed, result), matches(S, "[a-c]*")) is proven
