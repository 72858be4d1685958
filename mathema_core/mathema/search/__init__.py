"""Real runs: trials, shrinking, and the guards that hold a formula against them."""
