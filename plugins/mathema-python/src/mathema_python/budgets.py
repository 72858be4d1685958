"""Every cap of the lifter, with its reason.

Past a cap the lifter summarises or declines, so raising one can gain proofs and costs only time.
"""

# One whole lift. Past these it is given up.
MAX_STEPS = 200_000  # statements and iterations, in all attempts: a few seconds of lifting
OPERATION_STEPS, FORK_STEPS = 3, 10  # what these take, beside a statement on constants
MAX_NODES = 20_000  # no prover finishes on a larger graph
PYTHON_FRAMES = 4_000  # a lifted call takes about twenty-five, and `MAX_CALL_DEPTH` must fit

# Values.
MAX_ALTERNATIVES = 300  # shapes of one value: every use of it is run once for each
MAX_ELEMENTS = 10_000  # of a list that is written out: each change copies it
MAX_SELECTED = 300  # elements that a symbolic index chooses from, which costs an `ite` each
MAX_MERGED = 32  # floats in a row of a table, where a choice of rows becomes a row of choices
MAX_SORTED = 32  # symbolic values in a sort, whose exchanges grow as the square of this
MAX_BITS = 1 << 17  # of a product of ints that is multiplied out: repeated squaring never ends
MAX_RETURNED_MEMBERS = 5  # of an `IntEnum`: a claim is read again for each, and for each pair
MAX_NESTING = 32  # of returned containers: a list may hold itself
MAX_FORMULAS = 64  # entries of a module's table whose formulas are recovered, a lift for each
FITS_IN_MEMORY = 10**7  # elements of a list; a float64 proof must show that none is longer

# Loops. Writing one out gives provers an easier graph, until its size outweighs that.
MAX_TURNS = 10_000  # as many as the longest list that is written out
MAX_GROWTH = 4_000  # nodes that writing one loop out may add: a fifth of `MAX_NODES`
MAX_UNCERTAIN_TURNS = 66  # turns that may be the last: enough to shift a 64-bit word away
MAX_EXACT_TURNS = 16  # the same for a loop over dates: enough to pass ten working days
MAX_FORMS = 6  # shapes of one variable in a summary: each is a case in every induction
MAX_LOOP_ROUNDS = 12  # of widening a summary's state: a change can take a round for each variable
MAX_TEXT_ROUNDS = 6  # the same for a loop over text, where a variable widens at most twice

# Recursion.
MAX_CALL_DEPTH = 120  # levels that are written out: see `PYTHON_FRAMES`
MAX_UNCERTAIN_DEPTH = 12  # levels under a symbolic condition, beyond which a binder is smaller
MAX_UNCERTAIN_CALLS = 200  # the same for a double recursion, which doubles with each level
MAX_RECURSION_ROUNDS = 10  # of widening the parameters and the result
SHALLOW_DEPTH = 2  # levels that are written out when no binder fits: enough for `-f(-x)`

# Text.
MAX_TEXTS = 8  # constants that a join may choose between; beyond that it is one symbolic text
MAX_CHOSEN_CHARACTERS = 8  # kept as constants; beyond that `DIGITS[i]` is one symbolic text
MAX_SEPARATE_TEXTS = 48  # the same for any value, since each use of it is run once for each
MAX_RETURNED_TEXTS = 5  # the same for a result: a claim is read again for each, and for each pair
MAX_SPELT = 80  # letters of a text that is spelt out: enough for a 64-bit word in binary
MAX_SPELLING_WORK = 40_000  # letters that are handled in spelling one text
MAX_ALPHABET = 1_000  # characters that one letter may be: enough for the digits of every script
MAX_SPECIMENS = 64  # of one word, each of which is a fork
USUAL_NUMBER = 10**6  # a number with no bounds is spelt out up to this, and given up beyond it
MAX_TRANSLATED = 200  # entries of a table for `translate`, which costs an `ite` each
MAX_PADDING = 10_000  # a fixed width under this cannot exhaust the memory
MAX_FORMAT_DIGITS = 4  # in a row in a format, which keeps its width under `MAX_PADDING`
MAX_WRITTEN = 10**600  # Python can be set to refuse to write an int of more than 640 digits

# Ints that may be a library's int64.
MAX_LENGTH = 2**40  # no array is taken to be longer, as in mathema-numpy
MAX_COUNT_STEP = 2**10  # of a count in one turn, so that all of its steps stay under `MAX_COUNT`
MAX_COUNT = 2**50  # which leaves room in an int64 to scale a count by a thousand
