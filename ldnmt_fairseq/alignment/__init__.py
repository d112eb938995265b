"""Word alignment, phrase extraction, and substitution of aligned spans."""
