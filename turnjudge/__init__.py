"""Find which calls went wrong, and at which turn."""

__version__ = "0.1.0"
