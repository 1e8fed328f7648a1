"""How the kernels are compiled and cached."""
