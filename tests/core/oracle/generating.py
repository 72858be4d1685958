"""Random claims, as trees. They are small, so that about as many are true as false."""

from hypothesis import strategies as st

from . import subjects
from .meaning import ARITHMETIC, COMPARISONS, Claim


@st.composite
def claims(draw):
    return Maker(draw).claim()


class Maker:
    def __init__(self, draw):
        self.draw = draw
        self.names = []  # of the numbers in scope
        self.domains = {}
        self.functions = {"f": self.pick(*subjects.NUMBERS, *subjects.VECTORS, *subjects.SETS)}

    def pick(self, *options):
        return self.draw(st.sampled_from(options))

    def chance(self, one_in):
        return self.pick(*range(one_in)) == one_in - 1

    def small(self):
        return self.pick(0, 1, 2, 3, -1, -2)

    def claim(self):
        agrees = self.functions["f"] in subjects.NUMBERS and self.chance(10)
        if agrees or self.chance(4):
            self.functions["g"] = self.pick(*subjects.NUMBERS)
        self.declare("x", self.domain())
        second = "k" if agrees else self.pick(None, "y", "k", "v")
        if second:
            self.declare(second, self.vector_domain() if second == "v" else self.domain())
        claim = Claim(self.functions, self.domains, ())
        if self.chance(4):
            claim.lets["c"] = self.number(1)
            self.names.append("c")
        if self.chance(4):
            claim.premises.append(self.about(self.number(1), 0))
        claim.assumes_defined = self.chance(4)
        claim.relation = ("agree",) if agrees else self.relation(2)
        return claim

    def declare(self, name, domain):
        self.domains[name] = domain
        if name != "v":
            self.names.append(name)

    def domain(self):
        if self.chance(4):
            return ("set", *sorted({self.small() for _ in range(3)}))
        low = self.small()
        high = min(low + self.pick(1, 2, 3), 4)
        if self.names and self.chance(3):
            low, high = self.pick(("x", 4), (-2, "x"), (("-", "x", 1), ("+", "x", 1)))
        domain = ("whole", ("interval", low, high, self.chance(4), self.chance(4)))
        if self.chance(6):
            domain = ("step", domain, self.pick(2, 3))
        return ("without", domain, self.leaf()) if self.chance(3) else domain

    def vector_domain(self):
        low = self.pick(0, 1, -1)
        element = ("whole", ("interval", low, low + 2, self.chance(4), self.chance(4)))
        element = self.pick(element, ("set", 0, 2), ("without", element, self.leaf()))
        domain = ("vector", element, 2)
        removed = self.pick(self.leaf(), ("list", 0, 0), ("list", 1, 2))
        return ("without", domain, removed) if self.chance(3) else domain

    def leaf(self):
        return self.pick(*self.names) if self.names and not self.chance(3) else self.small()

    def call(self, callee):
        args = [self.pick("x", "x", "x", self.leaf(), ("-", "x", 1))]
        if self.chance(4) or (callee == "g" and "k" in self.domains):
            args.append(self.leaf())
        return ("call", callee, *args)

    def number(self, depth):
        """A number that does not come from `f`."""
        kinds = ["leaf", "leaf", "arithmetic", "extreme", "series", "vector", "g", "each", "choice"]
        kind = self.pick(*kinds) if depth else "leaf"
        if kind == "arithmetic":
            return (self.pick(*ARITHMETIC), self.number(depth - 1), self.pick(*self.names))
        if kind == "extreme":
            return (self.pick("min", "max"), self.leaf(), ("abs", self.leaf()))
        if kind == "series":
            return self.series(lambda: self.number(depth - 1))
        if kind == "each":
            return self.each(("sum", "min", "max"), lambda: self.number(depth - 1))
        if kind == "choice":
            return ("choice", self.test(), self.number(depth - 1), self.leaf())
        if kind == "vector":
            return self.reduced(self.vector())
        if kind == "g" and "g" in self.functions:
            return self.call("g")
        return self.leaf()

    def series(self, body):
        """Its index may shadow a variable, which a `let` or a bound may mention."""
        index, low, high = self.pick("i", "x"), 1, self.leaf()
        self.names.append(index)
        term = (self.pick("Sum", "Prod"), body(), index, low, ("min", ("abs", high), 3))
        self.names.pop()
        return term

    def test(self):
        return ("compare", [self.pick(*COMPARISONS)], self.pick(*self.names), self.leaf())

    def each(self, reductions, body):
        """Its names may shadow variables too."""
        counted = ("range", self.small(), self.leaf(), self.pick(1, 1, 2, -1))
        pairs = self.pick(("zip", self.vector(), counted), ("enumerate", self.vector()))
        collection = self.pick(counted, self.vector(), pairs)
        names = [self.pick("i", "x"), "j"][: 2 if collection is pairs else 1]
        self.names += names
        element, test = body(), self.test() if self.chance(2) else None
        del self.names[-len(names) :]
        return ("each", self.pick(*reductions), element, names, collection, test)

    def vector(self):
        """A vector that does not come from `f`."""
        vector = "v" if "v" in self.domains else ("list", self.pick(*self.names), self.leaf())
        return self.sliced(vector)

    def sliced(self, vector):
        if not self.chance(3):
            return vector
        if self.chance(4):
            return ("sorted", vector)
        step = self.pick(None, None, -1, 2, -2)
        return ("slice", vector, self.pick(0, 1, 2, -1), self.pick(None, 1, -1), step)

    def reduced(self, vector):
        kind = self.pick("min", "max", "sum", "len", "index", "count")
        has_operand = kind in ("index", "count")
        return (kind, vector, self.pick(*self.names)) if has_operand else (kind, vector)

    def relation(self, depth):
        """One that calls `f`."""
        kind = self.pick("atom", "atom", "atom", "not", "and", "or", "implies") if depth else "atom"
        if kind == "atom" and depth and self.chance(6):
            return self.each(("all", "any"), self.atom)
        if kind == "atom" and depth and self.chance(8):
            return ("choice", self.test(), self.atom(), self.atom())
        if kind == "atom":
            return self.atom()
        if kind == "not":
            return ("not", self.relation(depth - 1))
        other = self.about(self.number(1), 0)
        if self.chance(3):
            other = self.about_vector(self.vector())
        ours = self.relation(depth - 1)
        return (kind, ours, other) if self.chance(3) else (kind, other, ours)

    def atom(self):
        function, call = self.functions["f"], self.call("f")
        if self.chance(8):
            errors = (None, ValueError, ZeroDivisionError, ArithmeticError, LookupError)
            return ("raises", call, self.pick(*errors))
        if function in subjects.SETS:
            among = ("among", self.chance(2), self.number(1), call)
            return self.pick(among, self.about(("len", call), 1))
        if function in subjects.VECTORS:
            vector = self.sliced(call)
            if self.chance(2):
                return self.about(self.reduced(vector), 1)
            return self.about_vector(vector)
        if self.chance(6):
            call = self.series(lambda: self.call("f"))
        elif self.chance(4):
            call = (self.pick(*ARITHMETIC), *self.pick((call, self.leaf()), (self.leaf(), call)))
        return self.about(call, 2)

    def interval(self):
        return ("interval", self.leaf(), self.pick(9, 2, 3), self.chance(3), self.chance(3))

    def about(self, number, depth):
        kind = self.pick("compare", "compare", "compare", "chain", "interval", "set")
        if kind == "interval":
            return ("member", self.chance(2), number, self.interval())
        if kind == "set":
            return ("member", self.chance(2), number, ("set", self.small(), self.leaf()))
        other = self.number(depth)
        if self.chance(8):
            other = ("half", other)
        if kind == "chain":
            signs = [self.pick("<=", "<", "!="), self.pick(*COMPARISONS)]
            return ("compare", signs, self.leaf(), number, other)
        return ("compare", [self.pick(*COMPARISONS)], number, other)

    def about_vector(self, vector):
        kind = self.pick("left", "left", "right", "interval", "among")
        if kind == "interval":
            return ("member", self.chance(3), vector, self.interval())
        if kind == "among" and vector[0] != "list":  # after `in`, a pair is an interval
            return ("among", self.chance(2), self.leaf(), vector)
        sides = (vector, self.leaf()) if kind == "left" else (self.leaf(), vector)
        return ("compare", [self.pick(*COMPARISONS)], *sides)
