"""The one decorator that turns a numeric function into a cached numba kernel."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code on disk."""
    return cast(F, numba.njit(cache=True, error_model="numpy")(function))
