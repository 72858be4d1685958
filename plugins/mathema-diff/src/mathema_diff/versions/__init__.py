"""Compare two versions of one function, each in a process of its own."""
