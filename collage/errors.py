"""Errors whose message is meant for the user."""


class CollageError(ValueError):
    """The request cannot be met. The message says why."""


class PhotoError(CollageError):
    """One photo cannot be used."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def conflict(directions: list[str]) -> CollageError:
    return CollageError(f"These directions conflict: {'; '.join(directions)}.")
