"""YAML with positions, schema, expressions and modules, turned into an immutable Tree."""

from gitstate.config.deletion import Deletion, Removal
from gitstate.config.estate import Estate, load
from gitstate.config.expand.header import declares
from gitstate.config.expressions.attributes import may_be_in_key
from gitstate.config.expressions.deferred import KEEP, Computed, Ref, leaves, masked, references, resolve
from gitstate.config.loader import read_header
from gitstate.config.registry import installed_providers, provider_named, resource_types
from gitstate.config.schemas.editor import editor_schema
from gitstate.config.schemas.validation import conform
from gitstate.config.series import Series
from gitstate.config.tree import (
    CONFIG_NAME,
    DEFAULT_ENVIRONMENT,
    Declaration,
    Header,
    LockKind,
    Producer,
    ProviderConfig,
    Tree,
)
from gitstate.config.values import Deferred

__all__ = [
    "CONFIG_NAME",
    "DEFAULT_ENVIRONMENT",
    "KEEP",
    "Computed",
    "Declaration",
    "Deferred",
    "Deletion",
    "Estate",
    "Header",
    "LockKind",
    "Producer",
    "ProviderConfig",
    "Ref",
    "Removal",
    "Series",
    "Tree",
    "conform",
    "declares",
    "editor_schema",
    "installed_providers",
    "leaves",
    "load",
    "masked",
    "may_be_in_key",
    "provider_named",
    "read_header",
    "references",
    "resolve",
    "resource_types",
]
