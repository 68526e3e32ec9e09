"""IAM policy documents, compared by what they allow and not by how they are spelled."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any

from gitstate.sdk import Field, Values

SCHEMA: Values = {"type": ["object", "string"]}

_IMPLIED_VERSION = "2008-10-17"
_ACCOUNT_ROOT = re.compile(r"arn:[a-z-]+:iam::(\d{12}):root")
_PRINCIPALS = ("Principal", "NotPrincipal")
_ORDER = ("Sid", "Effect", *_PRINCIPALS, "Action", "NotAction", "Resource", "NotResource", "Condition")


def field(doc: str, **options: Any) -> Field:
    return Field(SCHEMA, f"{doc} A mapping or JSON text.", normalize=normalize, **options)


def parse(value: Any) -> dict[str, Any]:
    """A mapping, from a mapping or from JSON text."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except json.JSONDecodeError as error:
            raise ValueError(f"not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})") from None
        except RecursionError:
            raise ValueError("the JSON is nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("expected a mapping, or the JSON text of one")
    document: dict[str, Any] = _stated(value)
    if isinstance(statements := document.get("Statement"), list):
        return document | {"Statement": [_stated(statement) for statement in statements]}
    return document | ({"Statement": _stated(statements)} if statements else {})


def _stated(part: Any) -> Any:
    """A policy's own elements are optional, and IAM takes no null for one. A condition's null stays, to be refused."""
    if not isinstance(part, dict):
        return part
    return {name: _stated(item) if name in _PRINCIPALS else item for name, item in part.items() if item is not None}


def read(text: str | None) -> dict[str, Any] | None:
    return parse(text) if text else None


def render(value: Any) -> str:
    """The JSON text to send: compact, because size limits count it, and otherwise as the user wrote it."""
    document = parse(value)
    statements = [
        {name: _quoted(item) if name in _PRINCIPALS else item for name, item in statement.items()}
        for statement in _statements(document)
    ]
    return json.dumps(document | {"Statement": statements}, separators=(",", ":"))


def normalize(value: Any) -> dict[str, Any]:
    document = parse(value)
    if document.keys() - {"Version", "Id", "Statement"}:
        raise ValueError("a policy has only `Version`, `Id` and `Statement`")
    statements = {json.dumps(each, sort_keys=True): each for each in map(_statement, _statements(document))}
    head = {name: document[name] for name in ("Version", "Id") if document.get(name) not in (None, "")}
    if head.get("Version") == _IMPLIED_VERSION:
        del head["Version"]
    order = sorted(statements, key=lambda text: (str(statements[text].get("Sid", "")), text))
    return head | {"Statement": [statements[text] for text in order]}


def _statements(document: Values) -> list[dict[str, Any]]:
    statements = _listed(document.get("Statement", []))
    if not all(isinstance(statement, dict) for statement in statements):
        raise ValueError("`Statement` must be a mapping or a list of mappings")
    return statements


def _statement(statement: Values) -> dict[str, Any]:
    if statement.keys() - set(_ORDER):
        raise ValueError(f"a statement has only {', '.join(f'`{name}`' for name in _ORDER)}")
    result: dict[str, Any] = {}
    for name in _ORDER:
        value = statement.get(name)
        if value in (None, "", {}):
            continue
        if name in _PRINCIPALS:
            result[name] = _principal(value)
        elif name == "Condition":
            result[name] = {
                operator: {key: _set(values) for key, values in _entries(tests, "a condition")}
                for operator, tests in _entries(value, "`Condition`")
            }
        else:
            result[name] = _set(value, _action if name.endswith("Action") else str)
    return result


def _principal(value: Any) -> Any:
    if value == "*":
        return value
    kinds = {kind: _set(names, _account) for kind, names in _entries(value, 'a principal other than "*"')}
    return "*" if kinds == {"AWS": "*"} else kinds


def _account(name: str) -> str:
    root = _ACCOUNT_ROOT.fullmatch(name)
    return root[1] if root else name


def _action(name: str) -> str:
    service, colon, action = name.partition(":")
    return service.lower() + colon + action


def _set(value: Any, spell: Callable[[str], str] = str) -> str | list[str]:
    items = _listed(value)
    if any(isinstance(item, dict | list) for item in items):
        raise ValueError("a statement has a list or a mapping where text belongs")
    if None in items:
        raise ValueError("a statement has a null where text belongs")
    members = sorted({spell(item if isinstance(item, str) else json.dumps(item)) for item in items})
    return members[0] if len(members) == 1 else members


def _entries(value: Any, what: str) -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be a mapping")
    return sorted(value.items())


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _quoted(value: Any) -> Any:
    """An unquoted account id is a number in YAML, and IAM wants text."""
    if isinstance(value, dict):
        return {name: _quoted(item) for name, item in value.items()}
    return [_quoted(item) for item in value] if isinstance(value, list) else str(value)
