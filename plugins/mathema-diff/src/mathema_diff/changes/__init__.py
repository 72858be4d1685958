"""`mathema diff`: find the functions that changed since a revision, and report on each."""
