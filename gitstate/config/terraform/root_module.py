"""A Terraform project's code and settings."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from gitstate.config.deletion import Deletion
from gitstate.config.registry import installed_providers
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.states import StateSettings
from gitstate.history.files import Store
from gitstate.sdk import ResourceType, Values

KEY_PART = re.compile(r"\{([\w.-]+)\}")
OWN_VARIABLES = ("var.gitstate_owner", "var.gitstate_environment")  # which every run sets


@dataclass(frozen=True, eq=False)
class RootModule:
    """One environment of a root module, at one commit."""

    code: Code
    store: Store
    digest: str  # of all that it reads
    variables: Values  # from gitstate.yaml. Leaves may refer to secrets, and to the lookups of its tree
    binary: str | None
    var_files: tuple[str, ...]
    keys: Mapping[str, str | Values]
    workspaces: bool
    adopt: bool | str
    deletion: Deletion
    created_deletion: Deletion | None
    states: StateSettings = field(default_factory=StateSettings)

    def may_declare(self, native: type[ResourceType]) -> bool:
        """Whether it has a resource for objects of this type, or a module that only Terraform can look into."""
        tables = filter(None, (provider.terraform() for provider in installed_providers().values()))
        written = {each.type for each in self.code.named("resource").values()}
        entries = (table.types[name] for table in tables for name in written if name in table.types)
        return bool(self.code.closed) or any(entry.native.name == native.name for entry in entries)
