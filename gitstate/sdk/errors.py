"""How a provider reports a call that did not simply succeed. The class decides what gitstate does next."""

from __future__ import annotations


class ProviderError(Exception):
    """The call failed, and trying again won't help. The message names the call and the API's answer."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.remedy = remedy


class NotYet(ProviderError):
    """The API refused a write for a reason that passes, such as a parent that it can't see yet.

    gitstate reads the object again and retries for `patience` times `Runtime.lag` seconds.
    """

    def __init__(self, message: str, remedy: str = "", patience: float = 1) -> None:
        super().__init__(message, remedy)
        self.patience = patience


class Uncertain(ProviderError):
    """A write may or may not have happened. gitstate looks before it sends anything again."""


class AlreadyExists(ProviderError):
    """A create was refused because its key is taken. gitstate looks up who has it."""


class Unavailable(ProviderError):
    """The scope has no such API, as when a region lacks a service. Its remedy says why, and names no call.

    From `scan`, it has the type named as not looked for, and the result stays complete.
    """


class Unfinished(Exception):
    """A write made progress and must be called again once the object is ready. The message follows "waiting for"."""


class Stopped(Exception):
    """The run was interrupted or lost its lock. Raised by `Runtime`; a provider lets it pass."""
