"""What the numba kernels of all stages stand on."""
