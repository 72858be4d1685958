"""Terms of the claim language. Each is written once, for runs and for graphs."""
