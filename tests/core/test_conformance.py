"""Our own plugins pass the conformance checks, and a wrong plugin of each kind fails them."""

import json
import math
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mathema import ir, testing
from mathema.claims import Region
from mathema.plugin import Disproof, Proof
from mathema.registry import registry

VECTORS = [([1.0, -2.5, 4.0],), ([0.5],), ([0.0, 0.0],)]
UNIT = Region("x", "real", ir.Range(0, 1, low_open=True))
PARSERS = {"json": json.loads, "sarif": json.loads, "junit": ElementTree.fromstring}


def names(hook):
    return [each.name for each in registry().providers(hook)]


def provided(hook, name):
    return next(registry().load(each) for each in registry().providers(hook) if each.name == name)


def domain_of(region):
    providers = registry().loaded("domains", {region.kind})
    return next(filter(None, (provide(region) for _, provide in providers)))


def with_numpy(xs):
    return float(np.max(np.array(xs)) - np.mean(np.array(xs)))


def with_pandas(xs):
    return float(pd.Series(xs).abs().sum())


def with_polars(xs):
    return float(pl.Series(xs).abs().sum())


@pytest.mark.parametrize("name", names("provers"))
def test_our_provers_conform(name):
    testing.check_prover(provided("provers", name))


@pytest.mark.parametrize("name", names("lifters"))
def test_our_lifters_conform(name):
    testing.check_lifter(provided("lifters", name), [(with_numpy, VECTORS)])


@pytest.mark.parametrize(
    ("name", "function"),
    [("arrays", with_numpy), ("pandas models", with_pandas), ("polars models", with_polars)],
)
def test_our_models_conform(name, function):
    (provider,) = (each for each in registry().providers("models") if each.name == name)
    testing.check_model(registry().load(provider), provider.triggers, function, VECTORS)


@pytest.mark.parametrize(
    "region",
    [
        UNIT,
        replace(UNIT, shape=("n", 2)),
        Region("x", "real", excluded=(0,)),
        Region("k", "int", ir.Range(-5, 10**6)),
        Region("z", "complex"),
        Region("s", "set", members=(1, "a", None)),
        Region("s", "language", language="unicode"),
        Region("s", "language", language=re.compile("[a-c]+[0-9]")),
    ],
)
def test_our_domains_conform(region):
    testing.check_domain(domain_of(region))


@pytest.mark.parametrize("name", names("reporters"))
def test_our_reporters_conform(name):
    testing.check_reporter(provided("reporters", name), PARSERS.get(name))


def tireless(goal, session):
    while True:
        session.spend(1)


@pytest.mark.parametrize(
    ("prover", "breach"),
    [
        (lambda goal, session: Proof("trust", "Trust me."), "proved the false goal"),
        (lambda goal, session: Disproof({}), "disproved the true"),
        (lambda goal, session: True, "returned True"),
        (lambda goal, session: goal.conclusion.args[5], "IndexError"),
        (tireless, "went on after"),
    ],
)
def test_a_wrong_prover_fails(prover, breach):
    with pytest.raises(AssertionError, match=breach):
        testing.check_prover(prover)


def declining(*args):
    raise ir.Declined("never")


def without_failures(*args):
    return replace(provided("lifters", "python")(*args), failures=[])


@pytest.mark.parametrize(
    ("lifter", "breach"),
    [
        (lambda f, args, kwargs, context: ir.Lifted([(ir.TRUE, args[0])]), "its lift does not"),
        (without_failures, "raises ZeroDivisionError"),
        (lambda *args: None, "returned None"),
        (declining, "nothing was checked"),
    ],
)
def test_a_wrong_lifter_fails(lifter, breach):
    with pytest.raises(AssertionError, match=breach):
        testing.check_lifter(lifter)


def test_a_wrong_model_fails():
    def model(function, rows):
        return (lambda host, x: x) if function is math.fabs else None

    def size(x):
        return math.fabs(x)

    testing.check_model(model, ["math"], size, [(2.0,)])
    with pytest.raises(AssertionError, match=r"size\(-2.0\)` returns 2.0"):
        testing.check_model(model, ["math"], size, [(-2.0,)])
    with pytest.raises(AssertionError, match="nothing was checked"):
        testing.check_model(lambda function, rows: None, ["math"], size, [(2.0,)])


@pytest.mark.parametrize(
    ("method", "wrong", "breach"),
    [
        ("draw", lambda *args: 2.0, "`draw` gave 2.0"),
        ("edges", lambda *args: [0.0], "`edges` gave 0.0"),
        ("nearest", lambda self, value: [value], "`nearest` gave Fraction"),
        ("simpler", lambda *args: [-1.0], "`simpler` gave -1.0"),
        ("simpler", lambda *args: [0.5], "does not end"),
    ],
)
def test_a_wrong_domain_fails(monkeypatch, method, wrong, breach):
    domain = domain_of(UNIT)
    monkeypatch.setattr(type(domain), method, wrong)
    with pytest.raises(AssertionError, match=breach):
        testing.check_domain(domain)


@pytest.mark.parametrize(
    ("render", "breach"),
    [
        (lambda report: report.records[0].key, "IndexError on an empty report"),
        (lambda report: "ok", "is not shown"),
        (lambda report: "".join(report.errors), "escape code"),
        (lambda report: f"<p>{report.errors!r}</p>", "markup got through"),
    ],
)
def test_a_wrong_reporter_fails(render, breach):
    with pytest.raises(AssertionError, match=breach):
        testing.check_reporter(render)
