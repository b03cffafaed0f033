"""Errors that are shown to the user as one message, with exit code 2."""


class UserError(Exception):
    """The job cannot be done. The message names the cause and the fix, and holds no secret."""


class ClusterError(UserError):
    """No broker could be reached, logged in to or understood."""
