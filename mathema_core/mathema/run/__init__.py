"""Tasks, the workers that do them, and a whole project."""
