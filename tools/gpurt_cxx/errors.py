"""The ways in which the driver ends early."""


class UsageError(Exception):
    """A wrong argument or a missing compiler. Its text names the cause and the remedy."""


class CommandFailed(Exception):
    """A step failed, and has said why."""

    def __init__(self, status: int) -> None:
        super().__init__()
        self.status = status
