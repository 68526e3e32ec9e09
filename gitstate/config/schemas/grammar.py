"""The fields that config files have, and the forms of names. The editor's schema is built from the same tables."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any, get_args

from gitstate.config.deletion import Deletion, Removal
from gitstate.config.problems import Problem, Problems, Reported, unknown
from gitstate.config.schemas.coercion import coerce
from gitstate.config.schemas.validation import violations
from gitstate.config.tree import LockKind
from gitstate.config.values import describe
from gitstate.config.yaml.document import Node

MODULE_NAME = "module.yaml"

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")
ENVIRONMENT = re.compile(r"[a-z0-9*][a-z0-9_*-]*")
OWNER = re.compile(f"{NAME.pattern}/{NAME.pattern}")

INCLUDED_FIELDS = {
    "providers": "Settings for each provider, by name.",
    "resources": "The objects to manage, by address.",
    "include": "Globs of more config files, relative to this one.",
    "variables": "Values and expressions, seen as `vars.NAME`.",
    "parameters": "Names of the values that a run is given with `--set NAME=VALUE`.",
    "modules": "Folders of config to use here, by name.",
    "outputs": "Values for other projects to read, and for `gitstate outputs` to print.",
    "projects": "Settings for reading other projects' outputs, by name.",
    "removed": "What to do with old objects that config no longer declares, by address.",
}
ROOT_FIELDS = INCLUDED_FIELDS | {
    "version": "The version of the config language.",
    "project": "The project's name, unique in its repository.",
    "environments": "Names or globs, each with its own variables and defaults.",
    "adopt": "The default `adopt` of every resource.",
    "deletion": "The default `deletion` of every resource.",
    "takes_over": "Former owners, as PROJECT/ENVIRONMENT, whose history and objects are now this one's.",
    "lock": "How runs keep out of each other's way.",
    "render": "Files and folders that `gitstate render` makes, each with its recipe.",
    "terraform": "Settings for `gitstate tf`, if this folder is a Terraform or OpenTofu root module.",
}
MODULE_FIELDS = ("inputs", "variables", "resources", "modules", "outputs")
ENVIRONMENT_FIELDS = ("variables", "adopt", "deletion", "takes_over")
PROJECT_FIELDS = {"environment": "The one to read. By default the one of the same name, or else `default`."}
CALL_FIELDS = {
    "source": "The folder that holds module.yaml, starting with ./ or ../.",
    "inputs": "Values for the module's inputs.",
    "for_each": "A mapping or a list of unique strings, giving one instance for each.",
    "when": "Whether it is declared at all.",
    "provider": "A name from `providers`, or one for each type of provider, for the resources that name none.",
    "depends_on": "Addresses that must come before everything in it.",
}
OPTIONS = {
    "provider": "A name from `providers`, or NAME[ITEM] for a loop's; by default the module's, or the type's prefix.",
    "depends_on": "Addresses, on top of those that references imply.",
    "deletion": "What removing it from config does to the object.",
    "adopt": "`true` takes an unmarked object, and PROJECT/ENVIRONMENT takes it from that owner.",
    "adopt_id": "The id of an object that has no unique tags yet, used only to put the key on it.",
    "ignore": "Property paths that are set at creation and then left alone.",
    "lookup": "Find the object and offer its attributes, but never write to it. `all` gives a list of every match.",
    "timeout": "How long to wait for it, such as 20m.",
}
RESOURCE_FIELDS = OPTIONS | {
    "type": "PROVIDER.TYPE, as `gitstate types` lists them.",
    "key": "What identifies the real object.",
    "properties": "What the object should be like.",
    "for_each": CALL_FIELDS["for_each"],
    "when": CALL_FIELDS["when"],
}

_TEXT = {"type": "string", "minLength": 1}
TEXTS = {"type": ["array", "string"], "items": _TEXT}
_RECIPE = {
    "type": "object",
    "properties": {
        **dict.fromkeys(("git", "ref", "path", "kustomize", "helm", "release", "namespace"), _TEXT),
        "run": {"type": "array", "items": {"type": "string"}, "minItems": 1},
        "inputs": TEXTS,
        "values": TEXTS,
        "commit_secrets": TEXTS,
        "hooks": {"type": "object", "additionalProperties": {"enum": ["before", "with", "after", "skip"]}},
    },
    "additionalProperties": False,
}
_TEMPLATE = {
    "type": ["string", "object"],
    "properties": {
        "id": _TEXT,
        "parent": _TEXT,
        "absent": {"type": "string", "minLength": 4},
        "blank": {"type": "object", "minProperties": 1},
        **{name: {"type": "boolean"} for name in ("holds_data", "stays", "global", "made_up_id")},
    },
    "required": ["id"],
    "additionalProperties": False,
}

SCHEMAS: Mapping[str, Mapping[str, Any]] = {
    "project": _TEXT,
    "environment": _TEXT,
    "lock": {"enum": list(get_args(LockKind))},
    "include": TEXTS,
    "parameters": {"type": "array", "items": _TEXT},
    "removed": {"type": "object", "additionalProperties": {"enum": list(get_args(Removal))}},
    "takes_over": TEXTS,
    "source": _TEXT,
    "type": _TEXT,
    "when": {"type": "boolean"},
    "provider": _TEXT,
    "depends_on": TEXTS,
    "deletion": {"enum": list(get_args(Deletion))},
    "adopt": {"anyOf": [{"type": "boolean"}, {"type": "string"}]},
    "adopt_id": _TEXT,
    "ignore": TEXTS,
    "lookup": {"anyOf": [{"type": "boolean"}, {"enum": ["all"]}]},
    "timeout": _TEXT,
    "recipe": _RECIPE,
    "render": {"type": "object", "additionalProperties": _RECIPE},
    "terraform": {
        "type": "object",
        "properties": {
            "binary": _TEXT,
            "var_files": {"type": "object", "additionalProperties": TEXTS},
            "variables": {"type": "object"},
            "workspaces": {"type": "boolean"},
            "keys": {"type": "object", "additionalProperties": _TEMPLATE},
            "remote_state": {
                "type": "object",
                "additionalProperties": {"anyOf": [{"type": "boolean", "const": False}, _TEXT]},
            },
            "backend": {"type": "object"},
            "publish_outputs": {"type": "boolean"},
        },
        "additionalProperties": False,
    },
}


def checked(
    name: str,
    value: Any,
    node: Node,
    problems: Problems,
    address: str | None = None,
    schema: Mapping[str, Any] | None = None,
) -> Any:
    """The value of one of our own fields, in the type that it wants. Text where a list may stand becomes a list."""
    if value is None:
        return None
    schema = schema or SCHEMAS[name]
    if name in ("adopt", "lookup") and isinstance(flag := coerce(value, SCHEMAS["when"]), bool):
        return flag
    if name == "lookup" and value != "all":
        raise Problem("invalid_value", "`lookup` must be true, false or `all`.", "Correct the value.", node.location)
    value = coerce(value, schema)
    if not _plainly_valid(value, schema) and (found := violations(schema, value)):
        for violation in found:
            problems.add(violation.problem(name), node.at(violation.path), address)
        raise Reported
    if schema is TEXTS and isinstance(value, str):
        value = [value]
    if name in ("adopt", "takes_over") and not all(map(OWNER.fullmatch, [value] if name == "adopt" else value)):
        forms = "true, false or a former owner" if name == "adopt" else "former owners"
        remedy = "Write an owner as PROJECT/ENVIRONMENT, such as `shop/default`."
        raise Problem("invalid_value", f"`{name}` takes {forms}.", remedy, node.location)
    return value


def _plainly_valid(value: Any, schema: Mapping[str, Any]) -> bool:
    """Spares reading a header, which every command does for many commits, the import of jsonschema."""
    return isinstance(value, str) and (bool(value) if schema is _TEXT else value in schema.get("enum", ()))


def entries(node: Node, what: str) -> dict[str, Node]:
    """The children of a mapping that is written out. Null is an empty one."""
    if node.value is not None and not isinstance(node.value, dict):
        message = f"{what} must be a mapping, not {describe(node.value)}."
        raise Problem("wrong_type", message, "Write `name: value` lines, with a space after each colon.", node.location)
    return {name: node[name] for name in node.value or ()}


def check_fields(node: Node, what: str, known: Collection[str], problems: Problems, address: str | None = None) -> None:
    for name, child in entries(node, what).items():
        if name in known:
            continue
        problem = unknown("unknown_field", f"{what} has no field `{name}`.", name, known)
        if known is INCLUDED_FIELDS and name in ROOT_FIELDS:
            problem = Problem("unknown_field", f"`{name}` can't be in an included file.", "Move it to gitstate.yaml.")
        problems.add(problem, child.location, address)


def check_identifier(name: str, node: Node, problems: Problems) -> None:
    if not IDENTIFIER.fullmatch(name):
        message = f"`{name}` is not a valid name: addresses and other names take letters, digits and underscores."
        better = re.sub(r"\W", "_", name, flags=re.ASCII)
        remedy = f"Call it `{better}`." if IDENTIFIER.fullmatch(better) else "Start it with a letter."
        problems.add(Problem("invalid_name", message, remedy), node.location)
