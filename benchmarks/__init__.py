"""Speed and accuracy benchmarks. Run them from the checkout, as in `python -m benchmarks.speed`."""
