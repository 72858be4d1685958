"""Values that came from the environment or from a file are shown by name, and never stored."""
