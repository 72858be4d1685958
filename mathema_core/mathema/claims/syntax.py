"""A parsed claim. A grammar plugin builds it; names are resolved later, against a function.

| `Term.kind` | `args` | `value` |
|---|---|---|
| number | | its text, such as `"1e-3"`; no sign; an imaginary one ends in `j` |
| string | | the string |
| name | | the name; also `pi`, `e`, `oo`, `ε`, `True`, `False`, `None`, `nan`, `missing` |
| add sub mul div floordiv mod pow matmul | left, right | |
| neg abs factorial | operand | |
| call | arguments, then keywords | the name called; also `d`, `Sum`, `raises`, `roundoff` |
| keyword | the value | the keyword |
| prime | arguments | (name, order), for `f''(x)` |
| index | subject, index... | |
| slice | start, stop (the name `None` if left out), and the step if there is one | |
| field | subject | the field's name |
| method | subject | the method's name |
| choice | the condition, the value if it holds, the value if not | |
| each | the element, then a `loop` for each `for` | |
| loop | a name or a tuple to unpack, the collection, and the condition if there is one | |
| tuple list | elements | |
| compare | two or more operands | a tuple of `eq ne lt le gt ge approx` |
| in, not in | element, a domain or a term | |
| and or implies | left, right | |
| not | operand | |
| within | a relation, the amount | `absolute` or `relative` |
| after | a call, the relation; only as a whole relation | |
| always | the relation; only as a whole relation | |
| equivalent | two names, for `f =:= g` | |
| policy | the function's and the parameter's name | `propagates`, `raises` or `drops` |

Domains are terms too:

| `Term.kind` | `args` | `value` |
|---|---|---|
| interval | low, high | (low is open, high is open) |
| space | | `R`, `Z`, `N` or `C` |
| set | members | |
| integers | a domain, for `subset Z` | |
| step | a domain and the step | |
| mapping | the domains of the keys and of the values | |
| without | a domain and a set, for `\\` | |
| array | a domain, then a number or a name for each dimension | |
| language | a name or a string, for `L[...]` | |
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

DOMAIN_KINDS = frozenset(
    ["interval", "space", "set", "integers", "step", "without", "array", "language", "mapping"]
)


@dataclass(frozen=True)
class Term:
    """One node of a claim's syntax. `at` is its offset in the text as it was written."""

    kind: str
    args: tuple[Term, ...] = ()
    value: Any = None
    at: int = field(default=0, compare=False)

    def walk(self) -> Iterator[Term]:
        """This term and every term inside it."""
        yield self
        for arg in self.args:
            yield from arg.walk()


@dataclass(frozen=True)
class Binding:
    """`for name in domain`, or `let name be term`.

    A field's name is dotted (`self.rate`), and `let |inf| be ...` has the name `|inf|`. In a `let`,
    `term` is a domain, a value, or a function's name (a `name`, or `field`s on one).
    """

    name: str
    term: Term
    at: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Statement:
    """A whole claim. `text` is its canonical form and `source` is what was written."""

    relation: Term
    lets: tuple[Binding, ...] = ()
    domains: tuple[Binding, ...] = ()
    premises: tuple[Term, ...] = ()  # a bare name is another claim
    text: str = field(default="", compare=False)
    source: str = field(default="", compare=False)
