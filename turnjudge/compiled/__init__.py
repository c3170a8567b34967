"""The decorators that turn numeric functions into numba kernels. numba is imported only once a kernel needs it."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., object])

INTERPRETED_STEPS = 50_000  # Python needs a fifth as long for these as for importing numba and loading a kernel
_steps_left = INTERPRETED_STEPS


def kernel(function: F) -> F:
    """Compile on first use, and keep the machine code on disk."""
    return cast(F, _Kernel(function, inner=False))


def inner_kernel(function: F) -> F:
    """A kernel that only other kernels call, and that makes no arrays. It is compiled and cached as a part of them."""
    return cast(F, _Kernel(function, inner=True))


def optional_kernel(steps: Callable[..., int]) -> Callable[[F], F]:
    """A kernel that gives the same bits as plain Python, and so runs as that until a process has much work for it.

    `steps` takes the kernel's arguments, and says how often its innermost loop will run.
    """

    def decorate(function: F) -> F:
        compiled = kernel(function)

        def run(*arguments: Any) -> Any:
            global _steps_left
            if (_steps_left := _steps_left - steps(*arguments)) < 0:
                return compiled(*arguments)
            with np.errstate(all="ignore"):
                return function(*arguments)

        return cast(F, update_wrapper(run, function))

    return decorate


def stop_interpreting() -> None:
    """For a process that would rather wait for numba now than at some later call."""
    global _steps_left
    _steps_left = -1


class _Kernel:
    def __init__(self, function: Callable[..., object], *, inner: bool) -> None:
        self._function, self._inner = function, inner
        update_wrapper(self, function)

    @cached_property
    def dispatcher(self) -> Any:
        from turnjudge.compiled.compiler import dispatcher_of

        return dispatcher_of(self._function, inner=self._inner)

    @property
    def _numba_type_(self) -> Any:
        """What numba looks for when one kernel names another."""
        return self.dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)
