"""Where this plugin's provers stop, and what their work costs in the session's steps.

Passing a cap only ends an attempt or leaves a term unknown, so no number here bears on whether a
proof is right.
"""

from __future__ import annotations

# The size of what z3 is told.
MAX_NODES = 5000  # in a goal, as lowering and encoding it are done in Python
MAX_NUMERAL_BITS = 4000  # Python refuses to print much longer integers
MAX_WIDTH = 200  # of a bit-vector; a product's circuit grows as the square of it
MAX_INDEX = 4096  # of an element that comes back in a counterexample's list
# z3 stops heeding its limits while it works on long algebraic numbers, so a term beyond these
# becomes an unknown.
MAX_DEGREE = 24
MAX_ROOT = 6

# Splitting into cases.
MAX_CASES = 130  # values of an exponent or a bit length; enough for a 128-bit number
MAX_CASES_OF_VARIABLE_BASE = 6  # as each case is a polynomial of that degree
MAX_CONSTANT_BITS = 1100  # of a power that is worked out; enough for any float
MAX_RESIDUE_NODES = 60  # in a polynomial whose remainders are listed, as each case copies it
MAX_RESIDUE_POWER = 12

# Facts about unknowns.
MAX_TERMS = 10  # of one operation that laws relate to each other, in pairs and triples
MAX_CONGRUENT_TERMS = 30  # of one operation that are compared for equal operands
MAX_CONGRUENCES = 200
FACT_ROUNDS = 2  # as the facts about an unknown may name new ones
MAX_REFINEMENTS = 8  # rounds of tangents, each of which pins two more bits

# Calls.
FIRST_TURN = 20  # steps for each way to put a goal, before any gets more
STEPS_A_TURN = 80  # for each round of facts
LONG_LOOK = 200  # steps; with fewer, other provers have yet to glance at the goal
MAX_STEPS = 600  # of one call; units grow dearer as its numbers lengthen, and seldom pay off

# How many of z3's resource units each strategy gets through in a step.
GENERAL_UNITS = 2000
CURVED_UNITS = 400  # the general solver's units are far dearer on nonlinear reals
CELL_UNITS = 3000
BLASTING_UNITS = 5000

PER_NODE = 1 / 20  # steps to lower and encode it
NEW_CONTEXT = 4  # steps


def call(lines: int) -> float:
    """Making a solver and parsing a script, which z3's units do not count."""
    return 1 + lines / 50


def seconds(steps: float) -> float:
    """The processor time after which a call that ignores its units is left behind.

    That makes a verdict `unknown`, so it is long enough for calls whose units are merely dear.
    """
    return 4 + steps / 1000


# Lists at any length.
INPUTS, MAX_DRAWS = 80, 600  # small inputs that guesses are made from, and tries to find them
MAX_TURNS = 16  # of one sampled run
SAMPLED_TURNS = 2000  # of all the loops in one evaluation, as an inner one may never end
MAX_STATES = 160  # of one loop; with fewer, more false guesses reach z3
MAX_VARIABLES = 16  # of one loop; more are a list of fixed length, written out
MAX_NUMBERS, MAX_LISTS = 24, 5  # that the guesses for one loop speak of
MAX_PLACES = 10  # terms in a loop's code that may end a stretch of a list; guesses take two
MAX_CONDITIONS = 24  # tests and stores of the code that are tried on each stretch
MAX_GUESSES = 80  # for one loop, of which z3 is told all at once
MAX_RANKS = 3
MAX_TEXT = 100_000  # characters of a term under a quantifier, whose parts cannot be shared
MAX_ENCODED = 50_000  # terms for one claim; each change to a list doubles those of its sum
STEPS_A_GOAL, STEPS_A_GUESS = 300, 500
QUANTIFIED_UNITS = 4000
PER_FRAME = 10  # steps to gather a loop's terms
PER_VALUE = 1 / 2000  # steps for a term's value in a sampled state
WORK_A_MOVE = 40  # such values in one sampled turn
