"""Importing the module of one command."""

import gc
from collections.abc import Callable
from importlib import import_module


def load(name: str) -> Callable[..., None]:
    """`name` is `module.function`, in this package."""
    module, _, attribute = name.partition(".")
    # Nearly all that an import makes is kept, so collecting garbage now only delays the start.
    usual = gc.get_threshold()
    gc.set_threshold(5000, 10**6)
    function: Callable[..., None] = getattr(import_module(f"checkback.cli.{module}"), attribute)
    gc.freeze()
    gc.set_threshold(*usual)
    return function
