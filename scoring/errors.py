"""The error that scoring raises for a user."""


class ModelError(RuntimeError):
    """The backbone or the heads could not be found, downloaded or read."""
