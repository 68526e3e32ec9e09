"""What a user is told of the exceptions that are no fault of gitstate's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from gitstate.diagnostics import Failure, error
from gitstate.history.files import MissingObject
from gitstate.sdk import ProviderError, Stopped


@contextmanager
def as_failure() -> Iterator[None]:
    """Raise each of them as a `Failure`. Any other exception is a bug, and keeps its traceback."""
    try:
        yield
    except ProviderError as problem:
        raise Failure(error("provider", str(problem), problem.remedy)) from None
    except (Stopped, KeyboardInterrupt) as stop:
        raise Failure(error("stopped", f"Nothing was changed: {str(stop) or 'it was interrupted'}.")) from None
    except MissingObject as missing:
        remedy = "A partial clone needs its remote in reach. Otherwise, run `git fsck`."
        raise Failure(error("git", f"The git object {missing} can't be read.", remedy)) from None
    except OSError as problem:
        raise Failure(error("os", str(problem))) from None
