"""The library that only the `kubernetes` extra installs."""

from importlib import import_module

from gitstate.sdk import ProviderError


def require_library() -> None:
    try:
        import_module("gitstate_kubernetes.api")
        import_module("gitstate_kubernetes.credentials")
    except ImportError as error:
        remedy = 'In your clone of gitstate, run: pip install ".[kubernetes]"'
        raise ProviderError(f"it needs the Kubernetes client, which can't be imported: {error}", remedy) from None
