"""The conformance sweep, for a provider's own tests. docs/providers.md describes it. Only `Sweep` is public."""

from gitstate.sdk.testing.sweep import Sweep

__all__ = ["Sweep"]
