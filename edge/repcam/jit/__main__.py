"""Compiles the kernels ahead of their use, as the installer does."""

from repcam.jit.warm_up import compile_kernels, warm_up
from repcam.recognition.recipe import DEFAULT

compile_kernels(DEFAULT)
warm_up(None, places=True, lines=True)
