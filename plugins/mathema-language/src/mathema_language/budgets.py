"""Where this plugin's provers and samplers stop, and what their work costs in the session's steps.

Passing a cap only ends an attempt, so no number here bears on whether a proof is right.
"""

from __future__ import annotations

# Automata. States multiply across the machines of a goal, so each must stay small.
MAX_NODES = 600  # in a goal
MAX_CASES = 64  # of its branches, each of which is a search
MAX_COUNT = 300  # characters that a slice counts, at one state each
MAX_LAG = 400  # characters by which one text may be ahead of another
MAX_REPEAT = 10_000  # the count in a pattern's `{m,n}`
MAX_POSITIONS = 5000  # in a pattern, that one state stands for
MAX_GUESSES = 500  # ways in which the machines may read one character
MAX_HAYSTACK = 100  # characters of a constant that is searched, as each substring is listed
MAX_WEIGHT = 1 << 40  # in a sum of lengths, whose ends may be float infinities
WIDEN_AFTER = 10  # times that a state's gauges may change before they are widened
MAX_LEADS = 6  # each is a run of the real function

# Lengths and sequences.
AXIOM_ROUNDS = 3  # as the axioms about an operation may name new ones
MAX_DIGITS = 20  # of a number whose length is spelt out; enough for 64 bits
MAX_CONSTANT = 500  # characters of a constant, each of which is a term for z3
SEQUENCE_UNITS = 400  # of z3's resource units in a step; they are dear in this theory

# Inputs.
MAX_LENGTH = 5000  # of a text that is made up, so that a run stays quick and a witness readable
BATCH = 60  # examples from one run of Hypothesis
BATCHES = 3  # Hypothesis is slow, so later draws vary those
MAX_SHRINKS = 300  # runs of the real function

PER_READ = 0.0025  # steps, for one wire to read one character


def alphabet(case_maps: int) -> float:
    """Finding the characters that stand for all others. Each map visits every code point."""
    return 1 + 10 * case_maps
