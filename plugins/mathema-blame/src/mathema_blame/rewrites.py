"""Choose the rewrite to suggest, among the expressions between a loss and the result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from mathema.ir import Declined, Node, Span

from .forms import COST_OF_SYMBOL, GOOD, Form, Site, losses, mends
from .losses import ACCURATE, Culprit
from .proofs import is_proven, proven_bound
from .samples import Domain, Samples
from .shadow import Shadow, nodes_of, numbers
from .shifting import shifted_exponents
from .spelling import Spelling, fitted, size

POOR = 1e-12  # a relative error
_MAX_PLACES = 8
_SEARCH_SAMPLES, _SPLIT_SAMPLES, _FRESH_SAMPLES = 100, 400, 500
_MAX_SAMPLED_NODES = 300  # a larger graph is judged at the witness alone
_EDGES = ("branch", "floor", "domain")  # losses at single points, which no range of inputs holds
_FEWEST_SAMPLES = 50  # that can stand for a domain


class Survey(NamedTuple):
    """The worst relative error over the samples, half of which the search never saw."""

    inputs: str
    n: int
    before: float
    after: float
    poor: tuple[int, int]  # how many samples err by more than POOR, before and after
    bound: float | None  # proven of the whole domain


class Suggestion(NamedTuple):
    """Python text to put at a place, and the relative error at the witness with it there."""

    text: str
    span: Span
    error: float
    provisos: Sequence[str] = ()  # what must hold for it to be equal, and was not proven
    is_series: bool = False
    survey: Survey | None = None


def suggest(
    shadow: Shadow, culprit: Culprit, value: Node, domain: Domain | None, is_general: bool
) -> Suggestion | None:
    """The best rewrite of an expression around the culprit, judged by the error of `value`."""
    lifted, path = shadow.lifted, culprit.path
    is_sampled = is_general and len(nodes_of([value])) <= _MAX_SAMPLED_NODES
    truth = shadow.exact[value]
    samples = Samples(lifted, value, shadow.inputs, truth, domain if is_sampled else None)
    before = samples.errors(value)[0]
    if before <= ACCURATE:  # no float is much closer, as where the exact result underflows
        return None
    samples.extend(_SEARCH_SAMPLES)
    sites = list(_sites(shadow, path, value, samples, is_general))
    for site, form in _search(shadow, sites, samples, culprit.kind not in _EDGES):
        if suggestion := _checked(shadow, site, form, domain):
            return suggestion
    if shifted := shifted_exponents(shadow, path, value):
        text, span, result = shifted
        error = samples.errors(result)[0]
        return Suggestion(text, span, error) if mends(before, error) else None
    return None


def _sites(
    shadow: Shadow, path: Sequence[Node], value: Node, samples: Samples, is_general: bool
) -> Iterator[Site]:
    """Innermost first, and each with ever more of its names replaced by their definitions."""
    spans = shadow.lifted.spans
    for node in [each for each in reversed(path) if each in spans][:_MAX_PLACES]:
        seen = set()
        # In an unrolled loop, what a name was assigned holds for one turn only.
        for depth in (0, 1, 4) if is_general else (0,):
            with suppress(Declined):
                spelling = Spelling(node, spans, depth)
                if spelling.formula.args and spelling.formula not in seen:
                    seen.add(spelling.formula)
                    yield Site(node, spelling, value, samples, shadow.error(value))


def _search(
    shadow: Shadow, sites: Sequence[Site], samples: Samples, may_split: bool
) -> list[tuple[Site, Form]]:
    """The best few forms. Each wider search is made only if the last left digits lost."""
    spans = shadow.lifted.spans

    def ranked(found: list[tuple[Site, Form]]) -> list[tuple[Site, Form]]:
        def cost(pair: tuple[Site, Form]) -> float:
            site, form = pair
            saved = size(site.spelling.named(site.spelling.formula))
            unwritten = size(form.formula) - size(site.spelling.named(form.formula))
            # Rounded, so that of two equal changes the one to the smaller expression wins.
            return round(form.cost - COST_OF_SYMBOL * (saved + unwritten), 6)

        return sorted(found, key=cost)[:4]

    def is_settled() -> bool:
        return bool(best) and not any(best[0][1].losses)

    best = ranked([(site, form) for site in sites for form in site.in_one_step()])
    if not sites:
        return best
    # The widest expression on the line of the loss, and the widest of all.
    line = spans[sites[0].node].line
    widest = dict.fromkeys([[s for s in sites if spans[s.node].line == line][-1], sites[-1]])
    equal = {}
    for site in widest:
        if not is_settled():
            equal[site] = site.equal_forms()
            best = ranked([*best, (site, equal[site][0])])
    samples.extend(_SPLIT_SAMPLES)
    best = ranked([(site, site.judged(form)) for site, form in best])
    for site in widest if may_split and len(samples.points) >= _FEWEST_SAMPLES else ():
        if not is_settled():
            forms = equal.get(site) or site.equal_forms()
            best = ranked([*best, (site, site.in_pieces(forms, _is_run_once(shadow, site)))])
    return best


def _is_run_once(shadow: Shadow, site: Site) -> bool:
    """Whether the samples see all that the site's text computes, and all that it is used for."""
    spans, node = shadow.lifted.spans, site.node
    twins = [each for each, span in spans.items() if span == spans[node] and each.op == node.op]
    outputs = {each for _, value in shadow.lifted.returns for each in numbers(value)}
    others = nodes_of([each for each in outputs if each is not site.value])
    return len(twins) == 1 and node not in others


def _checked(shadow: Shadow, site: Site, form: Form, domain: Domain | None) -> Suggestion | None:
    """A form as a suggestion, if on fresh samples too it gains and does no harm."""
    samples, at_witness = site.samples, shadow.error(site.value)
    if not mends(at_witness, form.errors[0]):
        return None
    # Many a longer formula rounds to zero at one point by luck.
    is_longer = size(form.formula) > size(site.spelling.formula)
    if is_longer and not samples.truths[0] and len(samples.points) < _FEWEST_SAMPLES:
        return None
    if len(samples.points) <= _SEARCH_SAMPLES + _SPLIT_SAMPLES + 1:
        samples.extend(_FRESH_SAMPLES)
    before, after = samples.errors(site.value), site.judged(form).errors
    is_harmed = any(old <= GOOD and new > 1e-6 for old, new in zip(before, after, strict=True))
    if is_harmed or sum(losses(after, at_witness)[1:]) > sum(losses(before, at_witness)[1:]):
        return None
    is_once = _is_run_once(shadow, site)
    provisos = [
        site.spelling.text(each.condition)
        for each in form.provisos
        if not (domain and is_once and is_proven(site.meant(each.node), domain))
    ]
    survey = None
    if domain and len(before) >= _FEWEST_SAMPLES:
        is_equal = is_once and not (provisos or form.is_series or shadow.lifted.returns[1:])
        bound = proven_bound(site, form, domain, max(after)) if is_equal else None
        poor = sum(e > POOR for e in before), sum(e > POOR for e in after)
        survey = Survey(domain.inputs, len(before), max(before), max(after), poor, bound)
    span = shadow.lifted.spans[site.node]
    text = fitted(site.spelling.text(form.formula), span)
    return Suggestion(text, span, after[0], list(dict.fromkeys(provisos)), form.is_series, survey)
