"""The settings that a client passes as `initializationOptions`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    search_seconds: float = 10.0
    prove_seconds: float = 60.0
    without: tuple[str, ...] = ()
    hover: bool = True
    status: bool = False
    """The client shows `tactful/status`, and needs no progress or messages that say the same."""
