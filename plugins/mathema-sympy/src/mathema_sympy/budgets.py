"""Where this plugin's provers stop, and what their work costs in the session's steps.

Passing a cap only ends an attempt, so no number here bears on whether a proof is right. The charges
are weighted to make a step take about as long wherever it is spent.
"""

from __future__ import annotations

# Normal forms.
PASSES = 5  # over a goal, as `exp(x/2)` met late changes the atom for `exp(x)`
MAX_MULTIPLE = 120  # of an atom's operand; it becomes that atom's degree
MAX_ANGLES = 12  # the multiple of an angle that is expanded, as each doubles the terms
MAX_WAVE_PRODUCTS = 64  # of sines and cosines that one multiplication turns into sums
MAX_SHIFT = 24  # between exponents or factorials that share an atom; each unit adds a factor
SPOT_CHECKS = 2  # points tried before an identity is expanded; a false one nearly always fails
MAX_SIGNED_TERMS = 3  # in a factor whose sign is worth a side proof

# Signs and cases.
MAX_CASES_DEEP = 60  # nested splits, which are recursive calls
MAX_LEMMAS = 10  # about functions, as each is another split
MAX_ROOT = 12  # the degree of a root that gets an equation, which is then of that degree
MAX_POWER = 36  # the numerator of a fractional exponent, for the same reason
MAX_HALF_TURNS = 8  # over which a sine's sign is spelt out, at one lemma each
HUGE = 1e30  # a bound beyond this, or nearer to zero than its inverse, only lengthens numbers
MAX_SYSTEM_DEPTH = 48  # nested steps on a system of constraints, which are recursive calls
MAX_ROUNDINGS = 12  # the depth to which an integer's range is split, which need not end
MAX_ENDS = 4  # of an atom's range that are checked, at one case each

# Cells. Each projection can square the degree and the number of polynomials.
MAX_UNKNOWNS = 4
MAX_CELL_DEGREE = 100
MAX_PROJECTED_TERMS = 6000
ROOT_BITS = 160  # of the balls around real roots, which must not overlap

# Calculus.
SERIES_ORDERS = (2, 4, 7)  # tried in turn, as few limits cancel beyond the first
MAX_LIMIT_NODES = 250  # which also bounds the depth of recursion
MAX_ANSATZ_TERMS = 60  # in a guessed antiderivative; each is an unknown of a linear system
SYMPY_LEAST_EFFORT = 300  # with less, sympy is not worth the time that it takes to import
SYMPY_MOST_EFFORT = 700  # for one try, as a try that takes longer seldom ends
SYMPY_MAX_SIZE = 120  # of a formula as a tree, which is how sympy holds it

# Induction: the goal and its lemmas.
MAX_GOAL_NODES = 1500  # as the goal is simplified again under each new assumption
MAX_LEMMA_DEPTH = 4  # of lemmas inside lemmas, each level of which multiplies the attempts
LEMMA_EFFORT = 120  # most lemmas are guesses, so each must fail cheaply
FINAL_EFFORT = 700  # for the goal itself, once every fact is in
MAX_INDUCTIONS = 2  # variables that are tried, each at the cost of two proofs
LARGE_BOUND = 10**30  # a term's bound beyond this is dropped, as it only lengthens numbers

# Induction: samples. They only choose what to try, so they are kept small and quick.
SAMPLES = 20
MAX_COUNT = 70  # turns of a loop, or terms of a reduction
MAX_CALLS_DEEP = 45  # each is several Python frames
FUEL = 4000  # operations in one evaluation
MAX_EXPONENT = 500  # also of a shift or a factorial
MAX_DENOMINATOR_BITS = 300  # a longer fraction goes on as a float
MAX_NUMERATOR_BITS = 2000  # a longer number is unknown
MAX_TRACED_TURNS = 7  # states kept from the start of each run of a loop
MAX_TRACED_CALLS = 5  # calls kept from each run of a recursion

# Induction: guesses. Each costs a lemma, in each round that drops another.
MAX_GUESSES = 28
MAX_EQUATIONS = 7
MAX_EQUATION_ATOMS = 11
MAX_EQUATION_DEGREE = 6  # which only three or four atoms reach
MAX_EQUATION_MONOMIALS = 130  # each needs a sample
MAX_EQUATION_BITS = 48  # of a value that is raised beyond its square
EQUATION_SAMPLES = 50  # further inputs that a loop is run on
MAX_EQUATION_TERMS = 10  # a longer equation is most likely an accident of the samples
MAX_EQUATION_DENOMINATOR = 1000  # and so is one with longer coefficients
MAX_AHEAD = 3  # turns by which one loop may continue another

# Induction: measures. Each costs a lemma in each phase.
MAX_MEASURES = 16
MAX_PHASES = 4

# Induction: ideals. A Gröbner basis can be doubly exponential in the unknowns.
MAX_IDEAL_FORKS = 6  # branches in an equation, each of which may double the cases
MAX_IDEAL_ATOMS, MAX_IDEAL_TERMS = 30, 250
GROEBNER_LIMITS = (50, 80, 200)  # polynomials, terms in each, bits in a coefficient
MAX_SIDE_CONDITIONS = 8  # each costs a basis, to see whether it is needed

# Induction: facts. Terms are related in pairs, so the facts grow as the squares of these.
MAX_REDUCTIONS = 24
MAX_INDICES = 10
MAX_RELATED = 8  # powers, factorials or gcds
MAX_CURVES = 4  # exponentials and logarithms
FACT_ROUNDS = 4  # as the facts about a reduction may name new ones
MAX_INDEX_SHIFT = 3  # between two sums; each unit is a term written out

# Induction: writing out.
MAX_WRITTEN_OUT = 4  # terms of a reduction with a constant count
MAX_UNROLLED_TURNS = 70  # enough for a loop over the bits of a 64-bit number
MAX_UNROLLED_NODES = 1200  # as the result goes to other provers whole
MAX_EXPANDED_TERMS = 400  # of a product multiplied out, which is done in pure Python
MAX_EXPANDED_POWER = 8
MAX_COEFFICIENT_BITS = 4096  # a coefficient doubles in length each time that a loop squares it
MAX_CLEARED = 8  # denominators multiplied out of one polynomial
MAX_CLEARED_TERMS = 40  # as each denominator multiplies them

# Steps for each item that is visited.
PER_NODE_READ = 1 / 100
PER_NODE_SPLIT = 1 / 60
PER_NODE_EVALUATED = 1 / 40
PER_NODE_DIFFERENTIATED = 1 / 25
PER_NODE_SIMPLIFIED = 1 / 20
PER_NODE_SHAPED = 0.02
PER_TERM_VISITED = 1 / 100
PER_TERM_COLLECTED = 1 / 40
PER_TERM_WRITTEN = 1 / 30  # building nodes is dearer than flint's arithmetic
PER_RATIO_ELIMINATED = 1 / 25
PER_CONSTRAINT_TESTED = 1 / 50
PER_TABLEAU_ENTRY = 1 / 200
PER_MATRIX_ENTRY = 1 / 300
PER_SAMPLE_OPERATION = 1 / 400
SYMPY_CALLS_A_STEP = 800  # of Python functions inside sympy, which has no budget of its own

# Steps for one piece of work.
CELL_SAMPLE = 0.02
LINEAR_ROOT = 0.04
CONSTANT_FUNCTION = 0.3  # an evaluator is compiled for it
CALCULUS_BINDER = 0.1
INTEGRAL_PIECE = 0.5
NEW_SCALE = 0.02
SIDE_CONDITION = 0.05
REDUCTION = 1
INSTANCE = 0.3  # of what holds of every term, at one index


def arithmetic(terms: int) -> float:
    """One operation in flint: the call, and little for each term."""
    return 0.02 + terms / 300


def factoring(terms: int) -> float:
    return 0.1 + terms / 20


def rotation(products: int) -> float:
    """Adding one angle to another, by the products of terms that it takes."""
    return 0.1 + products / 100


def series_product(products: int) -> float:
    return (1 + products) / 20


def tableau(variables: int) -> float:
    return 0.05 + variables / 100


def resultant(terms: int, degrees: int) -> float:
    """By the most terms that it can have, and the size of its Sylvester matrix."""
    return 0.05 + terms * degrees / 400


def real_roots(degree: int, bits: int) -> float:
    return 0.1 + degree**2 * (1 + bits / 300) / 40


def groebner(terms: int) -> float:
    return 0.5 + terms / 20


def handing_over(nodes: int) -> float:
    """Restating a lemma for the other provers, who charge for their own work."""
    return 0.5 + nodes / 50


def unrolling(nodes: int) -> float:
    return 0.5 + nodes / 300
