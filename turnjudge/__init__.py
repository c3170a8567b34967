"""Find which calls went wrong, and at which turn.

The public names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from turnjudge.errors import TurnjudgeError

if TYPE_CHECKING:
    from turnjudge.jobs.extract import extract
    from turnjudge.tables.write import write_table

__version__ = "0.1.0"
__all__ = ["TurnjudgeError", "extract", "write_table"]

_HOMES = {
    "extract": "jobs.extract",
    "write_table": "tables.write",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'turnjudge' has no attribute '{name}'")
    return getattr(import_module(f"turnjudge.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
