"""`mathema mutate`: make small wrong versions of a function, and see which its claims pass."""
