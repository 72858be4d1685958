"""Where this plugin's provers stop, and what their work costs in the session's steps.

Passing a cap only ends an attempt, so no number here bears on whether a proof is right. Those that
do, the margins for rounding, stand beside the arithmetic that needs them. Each tactic's share of
the steps is in the list of tactics.
"""

from __future__ import annotations

# One goal.
MAX_STEPS = 2000  # about a second
MAX_VARIABLES = 12  # boxes multiply with each
MAX_CONNECTIVES_DEEP = 24  # `or`, `ite` and `abs` in a conclusion, each of which is two cases
MAX_TASKS_DEEP = 16  # tactics inside tactics, which could go on restating a task for ever
GLANCE = 14  # steps of bisection before any tactic, as it settles most tasks
SIDE_STEPS = 40  # for a side condition, which is either easy or not worth having
SMOOTHNESS_STEPS = 60  # for a condition of calculus, without which a tactic is lost

# Sizes in nodes, beyond which a step costs more than it is likely to bring.
MAX_TACTIC_NODES = 600  # a larger gap is only bisected
MAX_STATED_NODES = 40  # of a gap that is compared with each fact
MAX_SLOPE_NODES = 200  # of a derivative that is tested for a zero
MAX_SPLIT_FACTOR_NODES = 12  # of a factor that is split at its change of sign
MAX_SOLVED_NODES = 10  # of a term that is solved for a variable

# Candidates, each of which starts another attempt.
MAX_RENAMED_TERMS = 40
MAX_VARIABLE_PAIRS = 3
MAX_ANCHOR_TERMS = 8  # that are solved for a tight point
MAX_NEAR_ZEROS = 8  # that are tested for being one
MAX_ANCHORS = 3
MAX_VANISHING_ORDER = 12  # of the derivatives at a tight point

# Algebra. These are tighter than the core's, as a long normal form bounds badly.
MAX_ATOMS = 24
MAX_TERMS = 400
MAX_DEGREE = 64
MAX_COEFFICIENT_BITS = 4000
MAX_ROOT = 12  # the degree of a root that gets a relation
MAX_MULTIPLE = 16  # of an atom's operand; it becomes that atom's degree
PASSES = 3  # over a term, as `exp(x/2)` met late changes the atom for `exp(x)`

# Taylor forms. The partial derivatives multiply with each order.
MAX_TAYLOR_ORDER = 5
MAX_TAYLOR_TERMS = 36
MAX_TAYLOR_NODES = 1200

# Boxes in a batch: fewer cost as much, and more stray from the worst.
FEWEST_BOXES = 96
MOST_BOXES = 1024
FAR = 1e150  # an unbounded box that starts beyond this overflows when it is squared

# Proofs in float64, whose batches take several passes.
FEWEST_FLOAT_BOXES = 128
MOST_FLOAT_BOXES = 512
FLOAT_POINTS = 16  # single points in a batch, which show how far the bound can fall
MAX_THRESHOLDS = 16  # of one variable, at which boxes are cut first
MAX_ROUNDINGS = 14  # that are put to the other provers, each as an unknown
ORDER_GLANCE = 30  # steps for a goal about the order of floats
ORDER_EFFORT = 120  # and for the same with the facts about each rounding

# Steps for one piece of work, weighted so that a step takes about as long wherever it is spent.
CONNECTIVE = 0.1
DIRECTION = 0.1  # a variable that is tried for monotonicity
SUBSTITUTION = 0.2
MERGING = 0.3
ROUND = 0.6  # of bisection, to sort and cut the boxes
PER_DERIVATIVE_NODE = 0.03
BY_ARB = 150  # operations that one costs as much as, when it is computed a box at a time


def batch(operations: int, boxes: int) -> float:
    """Interval operations on a batch. Most of the cost is numpy's for each call."""
    return operations * (0.022 + boxes * 0.0001)


def float_batch(operations: int, boxes: int) -> float:
    return 0.05 + operations * (0.03 + boxes * 0.00005)


def task(nodes: int) -> float:
    return 0.3 + 0.05 * nodes


def normal_form(work: int) -> float:
    """By the nodes that were read and the terms that were written."""
    return 0.1 + 0.06 * work


def factoring(work: int) -> float:
    return 0.3 + 0.06 * work


def anchoring(operations: int) -> float:
    """Enclosing a gap and its slope at each candidate for a tight point."""
    return 0.5 + 0.05 * operations
