"""What a claim means, by brute force. Written from the manual, and sharing no code with mathema.

A term is an int, a name, or a tuple of an operation and its operands. Where the manual leaves the
meaning of an input open, the input is `OPEN`, and any verdict about it is accepted.
"""

import operator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import prod

MET, BROKEN, OUTSIDE, OPEN = "met", "broken", "outside", "open"
UNIVERSE = range(-4, 6)  # holds every generated domain
ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
REDUCTIONS = {"min": min, "max": max, "sum": sum, "len": len}


class NoValue(Exception):
    """A term of the claim's own has no value, so the input lies outside the claim."""


class Failed(Exception):
    """A call raised, or gave something that is no real value."""

    def __init__(self, callee):
        self.callee = callee


class Open(Exception):
    """The manual does not say."""


@dataclass
class Claim:
    functions: dict  # `f`, and perhaps `g`
    domains: dict  # each may mention the variables before it
    relation: tuple
    lets: dict = field(default_factory=dict)
    premises: list = field(default_factory=list)
    assumes_defined: bool = False


def candidates(claim):
    """Every point of the right shape, inside the domains or not."""
    ranges = []
    for domain in claim.domains.values():
        while domain[0] == "without":
            domain = domain[1]
        if domain[0] == "vector":
            ranges.append([list(each) for each in product(range(-1, 4), repeat=domain[2])])
        else:
            ranges.append(UNIVERSE)
    return [dict(zip(claim.domains, values, strict=True)) for values in product(*ranges)]


def status(claim, point):
    """Whether a point meets the claim, breaks it, or lies outside it."""
    reader = Reader(claim, point)
    try:
        if not all(reader.contains(claim.domains[name], point[name], {}) for name in point):
            return OUTSIDE
        if not all(reader.value(each, {}) for each in claim.premises):
            return OUTSIDE
    except NoValue:
        return OUTSIDE
    except (Failed, Open):
        return OPEN
    try:
        answer = MET if reader.value(claim.relation, {}) else BROKEN
    except NoValue:
        return OUTSIDE
    except Open:
        return OPEN
    except Failed as failed:
        if claim.assumes_defined and failed.callee == "f":
            return OUTSIDE
        answer = BROKEN
    if claim.assumes_defined and not reader.is_defined_in(claim.relation):
        return OPEN  # the call that fails is one which the relation did not need
    return answer


def is_vector(value):
    return isinstance(value, list | tuple)


class Reader:
    """Evaluates terms at one point. `bound` holds the indices of the sums that enclose a term."""

    def __init__(self, claim, point):
        self.claim, self.point = claim, point

    def value(self, term, bound):
        if isinstance(term, int):
            return term
        if isinstance(term, str):
            return self.named(term, bound)
        op, *args = term
        if op in ARITHMETIC:
            return self.own(ARITHMETIC[op], *self.values(args, bound))
        if op in REDUCTIONS:
            return self.own(REDUCTIONS[op], *self.values(args, bound))
        return getattr(self, f"read_{op}")(bound, *args)

    def named(self, name, bound):
        if name in bound:
            return bound[name]
        if name in self.claim.lets:
            return self.value(self.claim.lets[name], {})  # it means what it meant where written
        return self.point[name]

    def values(self, terms, bound):
        """All of them. If they fail in different ways, nothing says which counts."""
        found, troubles = [], []
        for term in terms:
            try:
                found.append(self.value(term, bound))
            except (NoValue, Failed, Open) as trouble:
                troubles.append(trouble)
        if len({(type(each), each.args) for each in troubles}) > 1:
            raise Open
        if troubles:
            raise troubles[0]
        return found

    def own(self, operation, *values):
        try:
            return operation(*values)
        except (ZeroDivisionError, IndexError, ValueError):
            raise NoValue from None

    def read_abs(self, bound, term):
        return abs(self.value(term, bound))

    def read_half(self, bound, term):
        return Fraction(self.value(term, bound), 2)

    def read_list(self, bound, *terms):
        return self.values(terms, bound)

    def read_index(self, bound, vector, index):
        return self.own(operator.getitem, *self.values([vector, index], bound))

    def read_slice(self, bound, vector, start, stop, step=None):
        return self.value(vector, bound)[start:stop:step]

    def read_sorted(self, bound, vector):
        return sorted(self.value(vector, bound))

    def read_count(self, bound, vector, term):
        elements, value = self.values([vector, term], bound)
        return list(elements).count(value)

    def read_range(self, bound, *terms):
        return list(range(*self.values(terms, bound)))

    def read_zip(self, bound, *terms):
        return list(zip(*self.values(terms, bound), strict=False))

    def read_enumerate(self, bound, vector):
        return list(enumerate(self.value(vector, bound)))

    def read_choice(self, bound, test, yes, no):
        return self.value(yes if self.value(test, bound) else no, bound)

    def read_each(self, bound, reduction, body, names, collection, test):
        """Every element that is kept is read, even once the answer is plain."""
        kept = []
        for element in self.value(collection, bound):
            given = dict(zip(names, element if names[1:] else [element], strict=True))
            if test is None or self.value(test, bound | given):
                kept.append(("given", body, given))
        reduce = {**REDUCTIONS, "all": all, "any": any}[reduction]
        return self.own(reduce, self.values(kept, bound))

    def read_given(self, bound, body, given):
        return self.value(body, bound | given)

    def read_Sum(self, bound, *parts):
        return sum(self.series(bound, *parts))

    def read_Prod(self, bound, *parts):
        return prod(self.series(bound, *parts))

    def series(self, bound, body, index, low, high):
        low, high = self.values([low, high], bound)
        if high < low - 1:
            raise Open  # conventions differ for a range that runs backwards
        return self.values([("at", body, index, i) for i in range(low, high + 1)], bound)

    def read_at(self, bound, body, index, value):
        return self.value(body, {**bound, index: value})

    def run(self, callee, args):
        """A parameter that has a `for` is always passed."""
        extra = {"k": self.point["k"]} if "k" in self.point and len(args) < 2 else {}
        if extra and callee != "f":
            raise Open
        return self.claim.functions[callee](*args, **extra)

    def read_call(self, bound, callee, *terms):
        args = self.values(terms, bound)
        try:
            result = self.run(callee, args)
        except (ArithmeticError, LookupError, ValueError):
            raise Failed(callee) from None
        if isinstance(result, complex):
            raise Failed(callee)
        if result is None:
            if self.claim.assumes_defined and callee == "f":
                raise Failed(callee)
            return self.nothing(callee)
        return result

    def nothing(self, callee):
        """`None` is no number, so it breaks a claim, unless that merely asks for a difference."""
        asks_equality = any(
            term[0] in ("compare", "member", "among", "agree")
            and (term[0] != "compare" or {"==", "!="} & set(term[1]))
            for root in (self.claim.relation, *self.claim.premises)
            for term in subterms(root)
        )
        raise Open if asks_equality else Failed(callee)

    def is_defined_in(self, relation):
        for term in subterms(relation):
            if term[0] == "raises":
                return False
            if term[0] == "agree":
                term = ("call", "f", "x")
            if term[:2] == ("call", "f"):
                try:
                    self.value(term, {})
                except (Failed, NoValue, Open, KeyError):
                    return False
        return True

    def read_raises(self, bound, call, error):
        try:
            args = self.values(call[2:], bound)
        except Failed:
            raise Open from None
        try:
            self.run(call[1], args)
        except (ArithmeticError, LookupError, ValueError) as raised:
            return error is None or isinstance(raised, error)
        return False

    def read_agree(self, bound):
        ours, theirs = self.values([("call", name, "x", "k") for name in "fg"], bound)
        return ours == theirs

    def read_compare(self, bound, signs, *terms):
        try:
            values = self.values(terms, bound)
        except (NoValue, Failed):
            if len(terms) > 2 and self.stops_early(bound, signs[0], terms[:2]):
                raise Open from None
            raise
        return all(map(compare, signs, values, values[1:]))

    def stops_early(self, bound, sign, terms):
        return not compare(sign, *self.values(terms, bound))

    def read_member(self, bound, is_negated, term, domain):
        ends = domain[1:3] if domain[0] == "interval" else domain[1:]
        value, *_ = self.values([term, *ends], bound)
        elements = value if is_vector(value) else [value]
        return all(self.contains(domain, each, bound) != is_negated for each in elements)

    def read_among(self, bound, is_negated, term, collection):
        value, members = self.values([term, collection], bound)
        return (value in members) != is_negated

    def read_not(self, bound, relation):
        return not self.value(relation, bound)

    def read_and(self, bound, first, second):
        return self.value(first, bound) and self.value(second, bound)

    def read_or(self, bound, first, second):
        return self.value(first, bound) or self.value(second, bound)

    def read_implies(self, bound, first, second):
        return not self.value(first, bound) or self.value(second, bound)

    def contains(self, domain, value, bound):
        kind, *parts = domain
        if kind == "interval":
            low, high = self.values(parts[:2], bound)
            above = low < value if parts[2] else low <= value
            below = value < high if parts[3] else value <= high
            return above and below
        if kind == "whole":
            return self.contains(parts[0], value, bound)
        if kind == "step":
            return self.contains(parts[0], value, bound) and value % parts[1] == 0
        if kind == "set":
            return value in self.values(parts, bound)
        if kind == "vector":
            return all(self.contains(parts[0], each, bound) for each in value)
        inner, *removed = parts
        removed = self.values(removed, bound)
        elements = value if is_vector(value) else []
        is_removed = value in removed or any(each in removed for each in elements)
        return self.contains(inner, value, bound) and not is_removed


def compare(sign, left, right):
    """A vector beside a number is judged element by element. An empty one equals no number."""
    if is_vector(left) and is_vector(right):
        raise Open
    if not is_vector(left) and not is_vector(right):
        return COMPARISONS[sign](left, right)
    pairs = [(x, right) for x in left] if is_vector(left) else [(left, x) for x in right]
    if not pairs and sign == "==":
        return False
    return all(COMPARISONS[sign](*pair) for pair in pairs)


def subterms(term):
    if isinstance(term, tuple):
        yield term
        for each in term[1:]:
            yield from subterms(each)
