"""Every limit that this plugin sets on its work, each with its reason."""

# Arrays.

# No array is taken to be longer, which keeps counts and small multiples of them within 64 bits.
MAX_LENGTH = 2**40
# Each element of an array from outside the call becomes one case of a chain of choices.
MAX_CONSTANT_ELEMENTS = 256
# A larger number in a call that is really run may be the size of its result.
MAX_CONSTANT_OPTION = 10_000
# The inverse of a matrix of n rows has n! terms in each of its elements.
MAX_INVERTED_ROWS = 4
# Each further power of a matrix multiplies the terms of an element by its number of rows.
MAX_MULTIPLIED_POWER = 8
# The order of a vector of a fixed length compares each pair of its elements.
MAX_RANKED_ELEMENTS = 32
# Each value that a key may have is a sum of its own.
MAX_GROUPS = 8
# A short selection is made dense by counting, for each element, those that are kept before it.
MAX_COMPACTED = 8
# Masks share their parts, so each is tidied once. A lift has far fewer than this.
REMEMBERED_CONDITIONS = 4096
# numpy refuses more axes than this.
MAX_AXES = 64
# Each of numpy's functions that is followed may call one more whose model declines.
MAX_FURTHER_LIFTS = 5
# A rehearsal really allocates its arrays: this many floats take 32 MB.
MAX_REHEARSED_ELEMENTS = 2**22
# What a symbolic length is in a rehearsal. The second is tried if the library refuses the first, so
# that a short slice is not empty in both. Neither leaves 1 after the usual offsets.
REHEARSED_LENGTHS = (7, 24)

# One traced run.

# An entry of the tape takes 42 bytes, so a full tape stays under a gigabyte.
MAX_ENTRIES = 20_000_000
# `einsum` records every term of its product before it sums them.
MAX_PRODUCT_TERMS = 10_000_000
# A determinant of n rows has n! terms.
MAX_DETERMINANT_ROWS = 6
# The matrix of a linear routine is read off one call for each input number.
MAX_LINEAR_INPUTS = 256
# A Fourier transform is written as a dense matrix.
MAX_TRANSFORM_LENGTH = 128
# sympy has no indexed `Max`: among more elements, the position of the extreme is assumed.
MAX_LISTED_EXTREMES = 16
# A greater cutoff for singular values changes the answer for a well-conditioned matrix.
MAX_RANK_TOLERANCE = 1e-6

# Exploring paths, and proving along them.

# Each number is a variable of the provers, which rarely finish with more.
MAX_VARIABLES = 64
# Each path costs three runs. Sorting five numbers has 120.
MAX_PATHS = 128
# Each test on a path is a search for an input that takes the other side.
MAX_TESTS_ON_A_PATH = 500
# The points that all of those searches may evaluate, which takes about a second.
STEERING_EVALUATIONS = 60_000
# The latest paths from which to look for what no single flipped test reaches.
STEERING_RESTARTS = 4
# One search: random points, rounds of improvement, variables moved, and halvings of an interval.
# The halvings are enough to reach neighbouring floats from the widest step.
STEERING_DRAWS = 40
STEERING_ROUNDS = 4
STEERING_VARIABLES = 8
STEERING_HALVINGS = 70
# A longer constant is taken for the rounded result of arithmetic on constants.
WRITTEN_DIGITS = 12

# Writing a formula in sympy.

# Fewer terms read better written out than as a `Sum`.
MIN_FOLDED_TERMS = 3
# A larger array is given as one expression in its indices, where it has one.
MAX_SPELT_ELEMENTS = 12
# A sum of choices inside another must be written out, and grows with each level.
MAX_WRITTEN_CHOICES = 64
# A short sum of larger terms is written out, or sympy's `doit` takes minutes.
MAX_SUMMAND_PARTS = 60
# A longer formula is of no use to a reader, and sympy is slow to print it.
MAX_FORMULA_PARTS = 200_000
# In a formula that is too long, a shorter part is written out each time that it is used.
MIN_NAMED_PARTS = 12
# Reading one operation back takes about six Python frames.
RECURSION_FRAMES = 6000
# `pretty` shows this many assumptions, which fit on a screen under the formula.
SHOWN_ASSUMPTIONS = 12
# Each check on a fresh input costs a traced run and a real one.
FRESH_INPUTS = 3
