"""The one exception that bad input raises, and the logger that carries messages for the user."""

import logging
from collections.abc import Iterable

log = logging.getLogger("turnjudge")


class TurnjudgeError(ValueError):
    """Input that cannot be used. The message names the file, the place and the cure."""


def examples(items: Iterable[object], most: int = 3) -> str:
    """The first few items, for a message."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
