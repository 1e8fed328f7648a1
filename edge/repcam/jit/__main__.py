"""Compiles the kernels ahead of their use, as the installer does."""

from repcam.jit.warm_up import compile_kernels
from repcam.recognition.recipe import DEFAULT

compile_kernels(DEFAULT)
