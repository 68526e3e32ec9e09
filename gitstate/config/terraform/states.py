"""Where a Terraform state is kept, in a form in which a `backend` block and a reader of it can be compared."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

ANY = "\0"  # in a text, a part that the commit doesn't give
DEFAULT_WORKSPACE = "default"

# The arguments that say which state is meant, each with its default. Those of other backends all count.
_NAMING: Mapping[str, Mapping[str, str]] = {
    "local": {"path": "terraform.tfstate", "workspace_dir": "terraform.tfstate.d"},
    "s3": {"bucket": ANY, "key": ANY, "workspace_key_prefix": "env:"},
    "gcs": {"bucket": ANY, "prefix": ""},
    "remote": {"hostname": "app.terraform.io", "organization": ANY, "name": "", "prefix": ""},
    "azurerm": {"storage_account_name": ANY, "container_name": ANY, "key": ANY},
    "consul": {"path": ANY},
    "http": {"address": ANY},
    "kubernetes": {"secret_suffix": ANY, "namespace": "default"},
    "pg": {"conn_str": ANY, "schema_name": "terraform_remote_state", "table_name": "states"},
    "oss": {"bucket": ANY, "prefix": "env:", "key": "terraform.tfstate"},
    "cos": {"bucket": ANY, "prefix": "", "key": "terraform.tfstate"},
}
_ALIASES = {"cloud": "remote", "_local": "local"}
_BEFORE_WORKSPACE = {"azurerm": ("key", "env:"), "consul": ("path", "-env:")}


@dataclass(frozen=True)
class State:
    kind: str
    parts: Mapping[str, str]

    def is_surely(self, other: State) -> bool:
        return self == other and ANY not in "".join([self.kind, *self.parts.values()])

    def may_be(self, other: State) -> bool:
        shared = self.parts.keys() & other.parts.keys()
        return _may_equal(self.kind, other.kind) and all(_may_equal(self.parts[n], other.parts[n]) for n in shared)


@dataclass(frozen=True)
class Backend:
    """As a `backend` or `cloud` block gives it, or the `config` of a `terraform_remote_state`."""

    kind: str
    arguments: Mapping[str, str]  # with those of a nested `workspaces`
    folder: str  # of the root module, from which a local path starts

    def state(self, workspace: str) -> State:
        kind = _ALIASES.get(self.kind, self.kind)
        naming = _NAMING.get(kind, self.arguments)
        given = {name: self.arguments.get(name, default) for name, default in naming.items()}
        is_default = workspace == DEFAULT_WORKSPACE
        match kind:
            case "local":
                path = given["path"] if is_default else f"{given['workspace_dir']}/{workspace}/terraform.tfstate"
                return State(kind, {"path": _from_top(self.folder, path)})
            case "s3":
                key = given["key"] if is_default else _joined(given["workspace_key_prefix"], workspace, given["key"])
                return State(kind, {"bucket": given["bucket"], "key": key})
            case "oss" | "cos":
                key = _joined(given["prefix"], "" if is_default else workspace, given["key"])
                return State(kind, {"bucket": given["bucket"], "key": key})
            case "azurerm" | "consul":
                name, between = _BEFORE_WORKSPACE[kind]
                return State(kind, {**given, name: given[name] + ("" if is_default else between + workspace)})
            case "gcs":
                return State(kind, {"bucket": given["bucket"], "key": _joined(given["prefix"], workspace)})
            case "remote":
                is_named = given["prefix"] or self.kind == "cloud"
                whole = given["prefix"] + workspace.removeprefix(given["prefix"])
                name = given["name"] or (whole if is_named and not is_default else ANY)
                return State(kind, {"host": given["hostname"], "organization": given["organization"], "name": name})
            case "pg":
                given["conn_str"] = _database(given["conn_str"])
        return State(kind, {**given, "workspace": workspace})

    def possible(self) -> list[State]:
        """All that it may come to, in any workspace, once `-backend-config` has given what the block leaves out."""
        chosen = {"name", "prefix"} if self.kind in ("remote", "cloud") else set()
        open_ended = dict.fromkeys(_NAMING.get("remote" if chosen else self.kind, {}).keys() - chosen, ANY)
        widest = Backend(self.kind, {**open_ended, **self.arguments}, self.folder)
        return [widest.state(DEFAULT_WORKSPACE), widest.state(ANY)]


@dataclass(frozen=True)
class StateSettings:
    """How a root module deals with states: its own old one, and those that its code reads."""

    backend: Mapping[str, Any] = field(default_factory=dict)  # what its `backend` block leaves out
    publishes: bool = False
    edits: Mapping[str, bytes] = field(default_factory=dict)  # by path, the files that Terraform gets instead
    variables: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by replaced block, then by output
    foreign: frozenset[str] = frozenset()  # the blocks that are said to be no project's
    assumed: frozenset[str] = frozenset()  # the variables whose committed values say which project a block reads


def flattened(arguments: Mapping[str, Any]) -> dict[str, str]:
    """From data, as JSON or YAML gives it."""
    nested = arguments.get("workspaces")
    nested = nested[0] if isinstance(nested, list) and nested else nested
    both = {**arguments, **(nested if isinstance(nested, dict) else {})}
    return {name: str(value) for name, value in both.items() if isinstance(value, str | int)}


def _joined(*parts: str) -> str:
    """As the backends make a key. An unknown part may be empty, so it takes the slash after it along."""
    return posixpath.normpath("/".join(filter(None, parts)).lstrip("/")).replace(f"{ANY}/", ANY)


def _database(connection: str) -> str:
    """A host and a name, from a URL or from words. Each side may log in otherwise, or leave parts to its machine."""
    if url := re.fullmatch(r"postgres(?:ql)?://(?:[^/]*@)?([^/?]*)/?([^?]*).*", connection):
        host, name = url.groups()
    else:
        words = dict(re.findall(r"(\w+)\s*=\s*'?([^\s']*)", connection))
        host, name = f"{words.get('host', ANY)}:{words.get('port', 5432)}", words.get("dbname", "")
    return f"{host.removesuffix(':5432') or ANY}/{name or ANY}"


def _from_top(folder: str, path: str) -> str:
    """What comes before an unknown part says nothing, since that may lead back up. Nor does the top of a checkout."""
    if ANY in path or path.startswith("/"):
        end = posixpath.normpath(path.rpartition(ANY)[2] or ".").split("/")
        return ANY + "/".join(part for part in end[-2:] if part.strip("."))
    return posixpath.normpath(posixpath.join(folder, path))


def _may_equal(one: str, other: str) -> bool:
    if ANY in one and ANY in other:
        starts, ends = (sorted((text.split(ANY)[side] for text in (one, other)), key=len) for side in (0, -1))
        return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])
    pattern, text = (one, other) if ANY in one else (other, one)
    *leading, last = map(re.escape, pattern.split(ANY))
    middle = "".join(f"(?>.*?{part})" for part in leading[1:])
    return bool(re.fullmatch(f"{leading[0]}{middle}.*{last}" if leading else last, text, re.DOTALL))
