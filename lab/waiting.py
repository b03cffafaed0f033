"""Waiting for a real server without guessing how long it needs."""

import time


def eventually(probe, seconds=60, pause=0.1):
    """The first truthy result of `probe`. An exception counts as not yet, and is the cause if time runs out."""
    deadline = time.monotonic() + seconds
    while True:
        error = None
        try:
            if result := probe():
                return result
        except Exception as raised:
            error = raised
        if time.monotonic() > deadline:
            raise AssertionError(f"still not true after {seconds} s") from error
        time.sleep(pause)
