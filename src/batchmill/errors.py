"""The error that users are meant to read."""


class BatchmillError(ValueError):
    """Bad input. The message names the file or key and the cause, and needs no traceback."""
