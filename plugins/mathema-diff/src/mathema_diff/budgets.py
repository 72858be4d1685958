"""Where this plugin stops. No number here bears on whether a proof is right."""

PATIENCE = 2  # times --timeout, for one function, since there are two versions
MAX_NAMELESS = 500  # helpers and constants that are compared without their names

# Runs of one version.
FIRST_POINTS = 100  # that are run, and held against its formula, before a proof is tried
MAX_POINTS = 600  # that its own search tries if there is no proof
LEAST_POINTS = 40  # however costly they are
LINES_A_POINT = 200  # on average, of a search; a call into a library counts as a line
CALL_LINES = 200_000  # after which one call is stopped
QUICK_LINES = 2000  # a call that takes fewer, while the other version's is stopped, is suspicious
MAX_STOPS = 6  # calls that had to be stopped, after which the search ends
MAX_WHOLE = 10**6  # of an int that is made up, since it may be a count or an exponent
MAX_CONSTANTS = 60
MAX_WORDS = 8  # of the code's strings, that are tried for a parameter whose default is one
MAX_ITEMS = 20_000  # of a result that are compared; a longer one is compared by its start
MAX_DEPTH = 12
MAX_WAYS = 16  # to call a function, by the types of its unions and by the defaults that are used
MAX_FIELD_DEPTH = 5  # of objects within objects, which is more than are ever made

# Witnesses.
MAX_JUDGED = 60  # points at which the versions differ, the widest gaps first
MAX_SUSPECTS = 12  # points at which the versions differ by an amount that may be rounding
SHRINKING_ROUNDS, SIMPLER_POINTS = 12, 80

# Proofs, in the provers' steps.
EFFORT, BITWISE_EFFORT, CONDITION_EFFORT = 2500, 300, 150
MAX_CONDITIONS = 8  # that are tried as an account of where the versions differ
MAX_CONDITION = 60  # characters of one
MAX_LEADS = 12

# Mutants.
MAX_MUTANTS = 40  # of one function, evenly spread over its source
MAX_FORMULA = 120  # characters of a suggested claim's formula
MAX_EXAMPLES = 4  # of a docstring, or made up from witnesses
