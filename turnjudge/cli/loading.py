"""Importing what a command needs, without Python's searches for cycles, which would take a sixth of the time."""

import gc

import turnjudge


def load(public_name: str) -> None:
    gc.disable()
    try:
        getattr(turnjudge, public_name)
        gc.freeze()  # the libraries stay to the end, so later searches pass them over too
    finally:
        gc.enable()
