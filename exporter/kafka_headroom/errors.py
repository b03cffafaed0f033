"""Errors that are shown to the user as one message, with exit code 2."""

import traceback


class UserError(Exception):
    """The job cannot be done. The message names the cause and the fix, and holds no secret."""


class ClusterError(UserError):
    """No broker could be reached, logged in to or understood."""


def describe_unexpected(error: BaseException) -> str:
    """One line for an error that nothing foresaw. Its own text could quote a secret, so its place stands for it."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "kafka_headroom" in frame.filename]
    place = f" at {frames[-1].filename.rpartition('kafka_headroom')[2][1:]}:{frames[-1].lineno}" if frames else ""
    return f"unexpected {type(error).__name__}{place}; this is a bug, and --log-level debug shows more"
