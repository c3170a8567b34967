"""The command line's entry point: messages to standard error, and bad input to exit status 2."""

import gc
import logging
import os
import signal
import sys

from turnjudge.errors import TurnjudgeError, log
from turnjudge.threads import ONE_THREAD

_INTERRUPTED = 130  # as shells report Ctrl-C


def main() -> None:
    os.environ.update({**ONE_THREAD, **os.environ})
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a service manager's stop is as tidy as Ctrl-C
    log.addHandler(logging.StreamHandler(sys.stderr))
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        from turnjudge.cli.commands import app

        app(prog_name="turnjudge")
    except TurnjudgeError as error:
        log.error("Error: %s", error)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        gc.freeze()  # else Python would search every object for cycles, only to end
