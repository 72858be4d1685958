"""What must be shown for each line of a claim to be proven."""
