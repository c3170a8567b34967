"""Importing CTranslate2, which runs Whisper as the recogniser and as an encoder, and keeping its models."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from types import ModuleType
from typing import TypeVar

Model = TypeVar("Model")


def runtime() -> ModuleType:
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")  # it would keep 1 MB for each length of input
    return import_module("ctranslate2")


def once_a_process(load: Callable[[str], Model]) -> Callable[[str], Model]:
    """Keeps the last model. A fork lacks the thread of its parent's, so using or freeing that would never end."""
    loader = cache(lambda _process: lru_cache(maxsize=1)(load))
    return lambda name: loader(os.getpid())(name)
