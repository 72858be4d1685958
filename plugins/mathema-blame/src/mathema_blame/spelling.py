"""Graphs as Python text, and a piece of a call's graph in the names that its source uses."""

from __future__ import annotations

import ast
import linecache
import re
from collections.abc import Mapping

from mathema import ir
from mathema.ir import OPS, Declined, Node, Span, apply

from .factoring import is_decimal

_OPERATORS: dict[str, type[ast.operator]] = {
    "add": ast.Add, "sub": ast.Sub, "mul": ast.Mult, "div": ast.Div, "pow": ast.Pow,
}  # fmt: skip
_RELATIONS: dict[str, type[ast.cmpop]] = {"gt": ast.Gt, "lt": ast.Lt, "ge": ast.GtE}
_NAMED = {kind: op for op, kind in (*_OPERATORS.items(), *_RELATIONS.items())}
_BUILTINS = ("abs", "min", "max")
_SYNONYMS = {"fabs": "abs", "power": "pow", "arccos": "acos", "arcsin": "asin"}
_MAX_OPERATIONS = 60
_CONTINUES = re.compile(r"\s*([-+*/%@.(\[]|if\b.*\belse\b)")


def from_python(text: str) -> Node:
    """The graph of a formula in our own tables, written with bare names such as `sqrt`."""

    def read(tree: ast.expr) -> Node:
        if isinstance(tree, ast.Name):
            return ir.PI if tree.id == "pi" else ir.var(tree.id)
        if isinstance(tree, ast.Constant):
            return ir.node(tree.value)
        if isinstance(tree, ast.Compare):
            return apply(_NAMED[type(tree.ops[0])], read(tree.left), read(tree.comparators[0]))
        op, trees = _operation(tree)
        args = [read(each) for each in trees]
        return _hypot(args) if op == "hypot" else apply(op, *args)

    return read(ast.parse(text, mode="eval").body)


def _hypot(args: list[Node]) -> Node:
    squares = ir.Vector.of([apply("mul", each, each) for each in args])
    return ir.library("math.hypot", apply("sqrt", squares.reduce("sum")), args)


def shown_operands(node: Node) -> tuple[Node, ...]:
    """The operands that a node's text shows, which leaves out a library call's definition."""
    return node.args[1:] if node.op == "library" else node.args


def size(formula: Node) -> int:
    """How many names, numbers and operations a formula's text has."""
    return 1 + sum(map(size, shown_operands(formula)))


def _operation(tree: ast.expr | None) -> tuple[str, list[ast.expr]]:
    if isinstance(tree, ast.BinOp):
        return _NAMED.get(type(tree.op), ""), [tree.left, tree.right]
    if isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.USub):
        return "neg", [tree.operand]
    if isinstance(tree, ast.Call) and not tree.keywords:
        name = ast.unparse(tree.func).rpartition(".")[2]
        return _SYNONYMS.get(name, name), tree.args
    return "", []


def to_python(root: Node, module: str = "math") -> str:
    """A formula as Python. A variable's name may be any expression."""

    def write(node: Node) -> ast.expr:
        if node.op == "var":
            return ast.parse(str(node.data), mode="eval").body
        if node.op == "const":
            if not is_decimal(node.data):
                top, bottom = map(ir.const, node.data.as_integer_ratio())
                return ast.BinOp(write(top), ast.Div(), write(bottom))
            digits = ast.Constant(abs(node.data if node.type == "int" else float(node.data)))
            return ast.UnaryOp(ast.USub(), digits) if node.data < 0 else digits
        if node.op == "pi":
            return ast.Name(f"{module}.pi")
        args = [write(arg) for arg in shown_operands(node)]
        if node.op == "ite":
            return ast.IfExp(*args)
        if node.op in _OPERATORS:
            return ast.BinOp(args[0], _OPERATORS[node.op](), args[1])
        if node.op in _RELATIONS:
            return ast.Compare(args[0], [_RELATIONS[node.op]()], args[1:])
        if node.op == "neg":
            return ast.UnaryOp(ast.USub(), args[0])
        name = node.data.rpartition(".")[2] if node.op == "library" else node.op
        if module != "math" and name in ("min", "max"):
            name += "imum"
        home = "math" if name in ("erf", "erfc") else module  # numpy has neither
        return ast.Call(ast.Name(name if name in _BUILTINS else f"{home}.{name}"), args, [])

    return ast.unparse(write(root))


def is_whole(span: Span) -> bool:
    """Whether a span holds all of its expression, and not just the first line."""
    own, *later = linecache.getlines(span.file)[span.line - 1 : span.line + 8] or [""]
    following = next((line for line in later if line.strip()[:1] not in ("", "#")), "")
    reaches_end = not own[span.end_column :].strip()
    return "#" not in span.text and not (reaches_end and _CONTINUES.match(following))


def fitted(text: str, span: Span) -> str:
    """Text in parentheses if it would otherwise bind differently where the span is."""
    line = linecache.getline(span.file, span.line)
    opens = re.search(r"(\breturn|[=(,\[])\s*$", line[: span.column])
    closes = re.match(r"\s*([),\]#]|for\b|$)", line[span.end_column :])
    return text if (opens and closes) or _binding(text) >= _binding(span.text) else f"({text})"


def _binding(text: str) -> int:
    tree = ast.parse(text, mode="eval").body
    if isinstance(tree, ast.IfExp):
        return -1
    op, _ = _operation(tree)
    return {"add": 0, "sub": 0, "mul": 1, "div": 1, "neg": 2, "pow": 3}.get(op, 4)


class Spelling:
    """A node as its source has it. What the source does not spell out becomes a variable.

    `meanings` gives the node behind each variable. Names are replaced by what was assigned to
    them up to `depth` times. Raises `Declined` if one name would mean two things.
    """

    def __init__(self, node: Node, spans: Mapping[Node, Span], depth: int) -> None:
        self.meanings: dict[Node, Node] = {}
        self.names: dict[Node, Node] = {}  # the variable that each replaced formula has in the text
        self.module, self._depth = "math", depth
        self._spans, self._place, self._left = spans, spans[node], _MAX_OPERATIONS
        self.formula = self._spelt(node, self._source(node), depth)

    def named(self, formula: Node) -> Node:
        """A formula with names put back for the parts that the source has named."""
        return ir.substitute(formula, self.names)

    def text(self, formula: Node) -> str:
        """A formula in these variables as Python."""
        return to_python(self.named(formula), self.module)

    def _source(self, node: Node) -> ast.expr | None:
        """The expression that first computed a node."""
        try:
            span = self._spans[node]
            return ast.parse(span.text, mode="eval").body if is_whole(span) else None
        except (KeyError, SyntaxError, ValueError):
            return None

    def _is_assigned(self, name: str, node: Node) -> bool:
        """Whether this name was given the node earlier in the same function."""
        span, place = self._spans.get(node), self._place
        if span is None or span.file != place.file or span.line >= place.line:
            return False
        first, *between = linecache.getlines(span.file)[span.line - 1 : place.line] or [""]
        assigns = re.fullmatch(rf"\s*{name}\s*(:[^=]*)?=\s*", first[: span.column])
        # What the assignment reads must still mean the same where its value is used.
        read = "|".join(re.findall(r"[^\W\d]\w*", span.text)) or name
        changes = "|".join(
            [
                r"\b(def|lambda|for|while)\b",
                rf"\b({read})\b[^=]*[^=!<>]=(?!=)",
                rf"\b({read})\s*[-+*/%]*=(?!=)",
            ]
        )
        earlier = [*between[:-1], between[-1][: place.column]] if between else []
        return bool(assigns) and not any(re.search(changes, each) for each in earlier)

    def _spelt(self, node: Node, tree: ast.expr | None, depth: int) -> Node:
        self._left -= 1
        if tree is None or self._left < 0:
            raise Declined("the source is not one short expression")
        inner = node
        while inner.op == "float" or (inner.op == "library" and len(inner.args) == 1):
            inner = inner.args[0]
        if inner.op == "library" and inner.args[0].args == inner.args[1:]:
            inner = inner.args[0]
        op, trees = _operation(tree)
        if op == inner.op == "pow" and inner.args[0] is apply("exp", 1):
            return apply("exp", self._spelt(inner.args[1], trees[1], depth))
        if op == "log" and len(trees) == 2 and [a.op for a in inner.args] == ["log", "log"]:
            logs = zip(inner.args, trees, strict=True)
            return apply("div", *(apply("log", self._spelt(a.args[0], t, depth)) for a, t in logs))
        if op == inner.op and len(trees) == len(inner.args) and op in OPS:
            if isinstance(tree, ast.Call) and ast.unparse(tree.func).startswith(("np.", "numpy.")):
                self.module = ast.unparse(tree.func).partition(".")[0]
            pairs = zip(inner.args, trees, strict=True)
            return apply(op, *(self._spelt(arg, each, depth) for arg, each in pairs))
        if op == "hypot" and inner.data == "math.hypot" and len(trees) == len(inner.args) - 1:
            pairs = zip(inner.args[1:], trees, strict=True)
            return _hypot([self._spelt(arg, each, depth) for arg, each in pairs])
        if node is ir.PI:
            return node
        if node.op == "const" and all(isinstance(t, ast.Constant) for t in trees or [tree]):
            return node
        if isinstance(tree, ast.Name) and depth and self._is_assigned(tree.id, node):
            assigned = self._source(node)
            if _operation(assigned)[0] == inner.op:
                formula = self._spelt(node, assigned, depth - 1)
                if depth == self._depth:
                    self.names[formula] = ir.var(tree.id)
                return formula
        variable = ir.var(ast.unparse(tree))
        # `math.pow` converts its operands, which leaves a float what it was.
        is_converted = node.op == "float" and node.args[0].type == "real"
        meaning = node.args[0] if is_converted else node
        if self.meanings.setdefault(variable, meaning) is not meaning:
            raise Declined(f"`{variable.data}` changes its value")
        return variable
