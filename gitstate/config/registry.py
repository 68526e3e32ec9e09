"""The installed providers. Ours are found like anyone's, through an entry point, and imported only when needed."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from gitstate.diagnostics import Failure, error
from gitstate.sdk import Provider, ResourceType, TerraformProvider

GROUP = "gitstate.providers"


@cache
def _entry_points() -> Mapping[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}


def provider_names() -> list[str]:
    return sorted(_entry_points())


@cache
def provider_named(name: str) -> type[Provider] | None:
    if (entry := _entry_points().get(name)) is None:
        return None
    try:
        provider = entry.load()
    except Exception as cause:  # a third party's import can raise anything
        reason = f"{type(cause).__name__}: {cause}"
    else:
        if isinstance(provider, type) and issubclass(provider, Provider):
            return provider
        reason = f"{entry.value} is not a Provider"
    message = f"The provider `{name}` is installed, but can't be loaded: {reason}."
    raise Failure(error("broken_provider", message, "Install its package again, or remove it."))


def installed_providers() -> Mapping[str, type[Provider]]:
    return {name: provider for name in provider_names() if (provider := provider_named(name))}


def terraform_tables() -> list[tuple[type[Provider], TerraformProvider]]:
    """What they lend to `gitstate tf`."""
    offered = ((provider, provider.terraform()) for provider in installed_providers().values())
    return [(provider, each) for provider, table in offered if table for each in (table, *table.related)]


@cache
def types_of(provider: type[Provider]) -> Mapping[str, type[ResourceType]]:
    return {kind.name: kind for kind in provider.types}


def resource_types() -> Mapping[str, type[ResourceType]]:
    return {name: kind for provider in installed_providers().values() for name, kind in types_of(provider).items()}
