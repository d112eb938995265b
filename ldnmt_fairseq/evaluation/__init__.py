"""Translation metrics, significance tests and the HTML report. This package imports no torch."""
