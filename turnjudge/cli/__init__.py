"""The command line's entry point: messages to standard error, and bad input to exit status 2."""

import logging
import os
import sys

from turnjudge.errors import TurnjudgeError, log


def main() -> None:
    # Work is spread over processes; threads inside each would only fight for the cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from turnjudge.cli.commands import app

    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="turnjudge")
    except TurnjudgeError as error:
        log.error("Error: %s", error)
        sys.exit(2)
