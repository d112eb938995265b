"""The training criteria."""
