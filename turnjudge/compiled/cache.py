"""The cache that keeps kernels' machine code on disk."""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_config: Any = numba.config


def keep_on_disk(dispatcher: Any) -> Any:
    if not _config.DISABLE_JIT and (store := _open_cache(dispatcher.py_func)):
        dispatcher._cache = store
        dispatcher.compile = store.one_process_at_a_time()(dispatcher.compile)
    return dispatcher


class _KernelCache(FunctionCache):
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba watches only the kernel's own file, though callees and constants from other files are compiled in.
        sources = _digest(self._py_func.__module__)
        return *super()._index_key(signature, codegen), sources, bool(_config.BOUNDSCHECK)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, which takes ten times as long as loading all the kernels.
        rtsys.initialize(context)
        with suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs the next run its head start, and this run nothing
            super().save_overload(signature, compiled)

    @contextmanager
    def one_process_at_a_time(self) -> Iterator[None]:
        """Workers that start on an empty cache wait for the first one's code instead of all compiling it."""
        lock = None
        if sys.platform != "win32":
            with suppress(OSError):
                lock = os.open(
                    Path(self.cache_path, f"{self._impl.filename_base}.lock"), os.O_CREAT | os.O_WRONLY, 0o666
                )
                os.lockf(lock, os.F_LOCK, 0)
        try:
            yield
        finally:
            if lock is not None:
                os.close(lock)


def _open_cache(function: Callable[..., object]) -> _KernelCache | None:
    """In NUMBA_CACHE_DIR, the package or the user's cache folder, as numba tries them; else in a temporary folder."""
    with suppress(RuntimeError):
        return _KernelCache(function)
    if sys.platform != "win32":
        with suppress(RuntimeError, OSError):
            folder = Path(tempfile.gettempdir(), f"turnjudge-kernels-{os.getuid()}")
            folder.mkdir(mode=0o700, exist_ok=True)
            status = folder.lstat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o077:  # cached code is run, so it must be ours
                _config.CACHE_DIR = str(folder)
                return _KernelCache(function)
    return None


def _digest(module: str) -> str:
    """Of a module's source and of all that it imports, at its top, from its own package."""
    sources, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) in sys.modules and name not in sources:
            sources[name], imports = _read(name)
            waiting += imports
    return hashlib.sha256("".join(sources[name] for name in sorted(sources)).encode()).hexdigest()


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """Its source, and the names of what it imports from its package, some of which are modules."""
    path = getattr(sys.modules[module], "__file__", None)
    source, package = Path(path).read_text("utf-8") if path else "", module.partition(".")[0]
    lines = re.findall(rf"\nfrom ({package}[\w.]*) import (\([^)]*|.*)", f"\n{source}")
    return source, [
        name for home, names in lines for name in (home, *(f"{home}.{n}" for n in re.findall(r"\w+", names)))
    ]
