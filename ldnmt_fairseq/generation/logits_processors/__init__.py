"""Rules that modify the log-probabilities at each step of a search."""
