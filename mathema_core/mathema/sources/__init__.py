"""Where functions and their claims are found."""
