"""CPU kernels compiled by Numba. Numba is slow to import, so they are imported on first use."""
