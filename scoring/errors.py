"""The error that scoring raises for a user."""


class ModelError(RuntimeError):
    """The network's files could not be found or read."""
