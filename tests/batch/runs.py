"""Running the command as a user would, and looking at what it left."""

import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

TABLES = ("turns.csv", "calls.csv", "problems.csv")


def start(*words, **options):
    command = [sys.executable, "-m", "turnjudge", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    """The exit status and the messages. Workers share standard error, so this also waits for them to end."""
    messages = process.communicate(timeout=240)[1]
    assert "Traceback" not in messages, messages
    return process.returncode, messages


def tables(folder):
    return {name: (folder / name).read_bytes() for name in TABLES}


def stored(folder):
    try:
        with closing(sqlite3.connect(f"file:{folder}/.turnjudge/store.sqlite?mode=rw", uri=True)) as database:
            return database.execute("SELECT count(*) FROM features").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


@contextmanager
def serving(*words, log, **options):
    with log.open("ab") as file, subprocess.Popen(list(map(str, words)), stdout=file, stderr=file, **options) as server:
        try:
            yield server
        finally:
            server.kill()
