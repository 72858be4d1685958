"""The guarded, metered call of the user's code."""
