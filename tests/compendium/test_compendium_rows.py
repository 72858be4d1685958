"""Every row, against the real function, as `mathema compendium verify` does it."""

import math
from functools import cache
from importlib.resources import files

import mathema
import numpy as np
import pytest
from mathema.semantics import lifting
from mathema_audit.row_checking import check_row
from mathema_compendium import PACKS, reader

ROWS = [row for pack in PACKS for row in reader.rows(pack)]


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.callable}({row.signature})")
def test_a_row_is_what_the_function_does(row):
    outcome = check_row(row)
    if outcome.status == "skipped":
        pytest.skip(outcome.note)
    assert outcome.status == "agrees" and outcome.runs, outcome.note


def test_an_unknown_pack_is_no_attribute():
    assert not hasattr(reader, "no_such_pack")


@pytest.mark.parametrize("pack", PACKS)
def test_every_row_can_be_read(pack):
    text = (files("mathema_compendium") / "packs" / f"{pack}.yaml").read_bytes()
    rows = list(reader.read(pack, text))
    assert None not in rows
    assert [row for row in rows if not (row.fact or lifting.is_readable(row))] == []


def root(x: float):
    return math.sqrt(x) + math.fabs(x)


def array_root(x: np.ndarray):
    return np.sqrt(x)


@pytest.fixture
def install(monkeypatch):
    """Put a pack's text in the place of the installed one."""
    installed, texts = reader.rows, {}

    def rows(pack):
        return [*filter(None, reader.read(pack, texts[pack]))] if pack in texts else installed(pack)

    def forget():
        for cached in (lifting._rows, lifting._modules, lifting._index):
            cached.cache_clear()

    monkeypatch.setattr(lifting, "_rows", cache(lambda provider: rows(provider.name)))
    forget()
    yield texts.__setitem__
    forget()


UNREADABLE = [
    "{definition: '-1', unless: x < 0}",
    "{definition: 'x +* 2'}",
    "{definition: 'not_yet_an_operation(x)'}",
    "{definition: '-1', when: 'x >'}",
    "{definition: '-1', signature: 'x,, y'}",
    "{definition: '-1', signature: 'x=open()'}",
    "{definition: '-1', versions: soon}",
    "{definition: '-1', raises: NewError}",
    "{definition: '-1', integers: [y]}",
    "{definition: {by: parts}}",
    "{definition: '-1', shape: [[1]]}",
    "some text",
]


def mathematics(function, claim):
    return mathema.check(function, claims=[claim], isolate=False).probes[0].verdict


@pytest.mark.parametrize("row", UNREADABLE)
def test_an_unreadable_row_costs_only_itself(install, row):
    install("math", f"sqrt: [{row}, {{definition: sqrt(x)}}]\nfabs: {{definition: abs(x)}}")
    assert mathematics(root, "for x in [0, 4], f(x) >= x") == "proven"


@pytest.mark.sweep(every=5)
@pytest.mark.parametrize("field", ["form: diagonal", "form: each, missing: guessed"])
def test_a_new_kind_of_row_about_arrays_costs_only_itself(install, field):
    install("numpy", f"sqrt: [{{definition: '-1', {field}}}, {{definition: sqrt(x), form: each}}]")
    assert mathematics(array_root, "for x in [0, 4]^n, f(x) >= 0") == "proven"
