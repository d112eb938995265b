"""The steps of a run: preparation, training, export and evaluation."""
