"""Tensor functions whose implementation depends on the device.

Each has a portable reference implementation, which CUDA runs, and a faster one for the CPU.
`capabilities.uses_cpu_kernels` selects between them, for all functions.
"""
