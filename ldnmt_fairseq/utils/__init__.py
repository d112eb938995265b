"""File I/O, caching, multiprocessing and JIT compilation. Nothing here is specific to MT."""
