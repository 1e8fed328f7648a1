"""Compiles every kernel ahead of its use, as the package's build does."""

from typing import get_args

from msgspec.structs import replace

from repcam.jit.warm_up import compile_kernels, warm_up
from repcam.recognition.recipe import DEFAULT, PAPER, FilterName

compile_kernels(DEFAULT)
warm_up(None, places=True, lines=True)
for name in get_args(FilterName):
    compile_kernels(replace(PAPER, filter=name))
