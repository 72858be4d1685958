"""The expression graph that lifters build and provers read. Part of the plugin API."""

from . import strings
from .binders import again, bind, expand, get, rebuild, rewrite, substitute, substitute_all, unbind
from .build import (
    apply,
    conjunction,
    conjuncts,
    defined,
    disjunction,
    implies,
    instantiate,
    item,
    library,
    needs,
    node,
    number,
)
from .calculus import DERIVATIVES, ENTIRE, SMOOTH_WHERE, differentiate
from .evaluate import (
    UNDEFINED,
    Environment,
    evaluate_step,
    exact_evaluator,
    float_evaluator,
    nearest_float,
)
from .nodes import (
    FALSE,
    INFINITY,
    PI,
    TRUE,
    Node,
    Type,
    bound_operands,
    const,
    fold,
    fresh,
    literal,
    operations,
    postorder,
    var,
    variables,
)
from .ops import (
    CALCULUS,
    COMPARE,
    COMPARISONS,
    LISTS,
    MIRRORED,
    NEGATED,
    NEUTRAL,
    NOT_VALUES,
    OPS,
    REDUCTIONS,
    STEPS,
    Formula,
    NotReal,
    Undecided,
    Unlifted,
)
from .ranges import Bound, Box, Endpoint, Range, bounds, decide
from .shapes import SHAPES
from .text import show
from .to_sympy import to_sympy
from .values import (
    Complex,
    Declined,
    Exported,
    Failure,
    Fork,
    Instance,
    Keyed,
    Lifted,
    Require,
    Span,
    Value,
    Vector,
    operate,
)

__all__ = [
    "CALCULUS", "COMPARISONS", "FALSE", "INFINITY", "NEGATED", "OPS", "PI", "REDUCTIONS", "TRUE",
    "UNDEFINED", "Box", "Complex", "Declined", "Environment", "Failure", "Fork", "Instance",
    "Lifted", "Node", "NotReal", "Range", "Require", "Span", "Type", "Unlifted", "Value", "Vector",
    "again", "apply", "bind", "bounds", "conjunction", "conjuncts", "const", "decide",
    "differentiate", "disjunction", "exact_evaluator", "expand", "float_evaluator", "fold", "fresh",
    "get", "implies", "item", "library", "nearest_float", "needs", "node", "number", "operate",
    "operations", "postorder", "rebuild", "rewrite", "show", "substitute", "substitute_all",
    "strings", "to_sympy", "unbind", "var", "variables", "Exported", "literal",
    "DERIVATIVES", "ENTIRE", "NEUTRAL", "NOT_VALUES", "SHAPES", "SMOOTH_WHERE", "STEPS", "Formula",
    "Undecided", "bound_operands", "defined", "evaluate_step", "instantiate", "Bound", "COMPARE",
    "Endpoint", "LISTS", "Keyed", "MIRRORED",
]  # fmt: skip
