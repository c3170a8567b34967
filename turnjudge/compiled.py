"""The one decorator that turns a numeric function into a cached numba kernel."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code on disk."""
    return cast(F, numba.njit(cache=True, error_model="numpy")(function))


def inner_kernel(function: F) -> F:
    """A kernel that only other kernels call, and that makes no arrays. It is cached as a part of its callers.

    Without a Python entry point or reference counting, it compiles sooner and costs nothing to call.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False, "forceinline": True}
    return cast(F, numba.njit(error_model="numpy", **options)(function))
