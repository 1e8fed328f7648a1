"""The faults that a user sees as one line, and the exit status of each."""


class RepcamError(Exception):
    """Something failed at run time."""

    exit_status = 1


class InputError(RepcamError, ValueError):
    """The user's files, arguments or configuration are wrong."""

    exit_status = 2


class ConflictError(InputError):
    """It would be right, but for what someone else has done meanwhile."""
