"""Refusing an argument of the wrong type at the door of a public function, by that function's annotations."""

import inspect
import os
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import wraps
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from turnjudge.errors import TurnjudgeError

F = TypeVar("F", bound=Callable[..., object])
_RECORDINGS = ("source", "audio")  # the parameters that take them
_IN_MEMORY = (
    " For samples in memory, `turnjudge.measure(samples, rate)` gives one utterance's features, and "
    "`turnjudge.LiveCall` judges a call as it is fed. Or write them to a file first."
)
_NAMES = {os.PathLike: "a path", str: "a string", Mapping: "a dict of strings", Callable: "a function", int: "a number"}


def typed(function: F) -> F:
    """For a public function without options, which `jobs.options.takes` checks."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*arguments: object, **keywords: object) -> object:
        for name, value in signature.bind(*arguments, **keywords).arguments.items():
            check_type(name, value, signature.parameters[name].annotation)
        return function(*arguments, **keywords)

    return cast(F, checked)


def check_type(name: str, value: object, hint: Any) -> None:
    """A quoted annotation leaves the check to the function."""
    if isinstance(hint, str) or _fits(value, hint):
        return
    is_sound = (
        hasattr(value, "__array__") or hasattr(value, "read") or isinstance(value, bytes | bytearray | memoryview)
    )
    is_sound |= isinstance(value, list | tuple) and not all(isinstance(item, str | os.PathLike) for item in value)
    shown = f"of type {type(value).__name__}" if is_sound else reprlib.repr(value)
    raise TurnjudgeError(
        f"{name} is {shown}. It must be {_wanted(hint)}.{_IN_MEMORY * (is_sound and name in _RECORDINGS)}"
    )


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _fits(value: Any, hint: Any) -> bool:
    if len(choices := _choices(hint)) > 1:
        return any(_fits(value, choice) for choice in choices)
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind in (Literal, bool, tuple):  # `takes` checks their values
        return True
    if kind in (int, float):
        return isinstance(value, Real)
    if kind is Mapping:
        return isinstance(value, Mapping) and all(isinstance(part, str) for pair in value.items() for part in pair)
    if kind in (Sequence, Iterable) and isinstance(value, str | bytes | Mapping):
        return False
    if kind is Iterable and not isinstance(value, Collection):  # looking at its items would use them up
        return isinstance(value, Iterable)
    if kind in (Sequence, Iterable):  # a number will do for a name, as in answers=[5, 4, 3, 2, 1]
        item = str | float if inner[0] is str else inner[0]
        return isinstance(value, Collection) and all(_fits(own, item) for own in value)
    return isinstance(value, kind)


def _wanted(hint: Any) -> str:
    kinds = [get_origin(choice) or choice for choice in _choices(hint) if choice is not NoneType]
    kinds = [kind for kind in kinds if kind is not str or os.PathLike not in kinds]
    names = (
        "a list of such" if kind in (Sequence, Iterable) else _NAMES.get(kind, f"a {kind.__name__}") for kind in kinds
    )
    return " or ".join(names)
