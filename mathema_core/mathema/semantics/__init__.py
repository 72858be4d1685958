"""What a claim means, on values and on graphs."""
