"""The fields of a resource that say how it is managed, and the defaults that they fall back on."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from gitstate.config.durations import parse_duration
from gitstate.config.expressions.evaluator import Evaluator, Names, static_data
from gitstate.config.problems import Problem, Reported, unknown
from gitstate.config.schemas import grammar
from gitstate.config.schemas.validation import Path
from gitstate.config.yaml.document import Node
from gitstate.sdk import ResourceType

_STEP = re.compile(r"""\.([^.\[\]\s'"*]+)|\[([0-9]{1,9})\]|\["([^"]+)"\]|\['([^']+)'\]""")


def static_fields(
    node: Node, fields: Collection[str], evaluator: Evaluator, names: Names, address: str | None = None
) -> dict[str, Any]:
    """Those of some fields that a node gives, worked out and checked."""
    values, failed = {}, False
    for name in node.value or ():
        if name in fields:
            failed, failed_before = True, failed
            with evaluator.problems.noting(node[name].location, address):
                value = static_data(evaluator.value(node[name], names), f"`{name}`")
                values[name] = grammar.checked(name, value, node[name], evaluator.problems, address)
                failed = failed_before
    if failed:
        raise Reported
    return {name: value for name, value in values.items() if value is not None}


def interpret(given: dict[str, Any], node: Node, kind: type[ResourceType]) -> dict[str, Any]:
    """The options with `ignore` as paths and `timeout` in seconds, once they are known to fit together."""

    def refuse(name: str, message: str, remedy: str) -> Problem:
        return Problem("invalid_option", message, remedy, node[name].location)

    options = dict(given)
    for name in ("adopt", "adopt_id", "deletion", "ignore"):
        if given.get("lookup") and given.get(name):
            is_id = name == "adopt_id" and given["lookup"] is True
            remedy = "Remove one of the two." + " To look an object up by its id, write `key: {id: ...}`." * is_id
            raise refuse(name, f"A lookup is never written to, so it takes no `{name}`.", remedy)
    if given.get("lookup") == "all" and node["lookup"].value != "all":
        message = "`lookup: all` makes the resource a list, so it can't come from an expression."
        raise refuse("lookup", message, "Write it out. To switch the lookup off, use `when`.")
    if given.get("lookup") == "all" and kind.lookup_only:
        raise refuse(
            "lookup", f"{kind.name} chooses one of the objects that match, so it gives no list.", "Write `true`."
        )
    if "adopt_id" in given:
        if not any(field.entries for field in kind.key.values()):
            message = f"`adopt_id` is for types that are keyed by tags, and {kind.name} is found by its key alone."
            raise refuse("adopt_id", message, "Use `adopt: true` instead.")
        if options.setdefault("adopt", True) is False:
            raise refuse("adopt", "`adopt_id` contradicts `adopt: false`.", "Remove one of the two.")
    if "timeout" in given:
        options["timeout"] = parse_duration(given["timeout"], needs_units=True)
        if not options["timeout"]:
            raise refuse(
                "timeout", "`timeout` must be a length of time with units.", "Write it like 90s, 20m or 1h30m."
            )
    options["ignore"] = tuple(_path(text, node["ignore"][n], kind) for n, text in enumerate(given.get("ignore", ())))
    return options


def _path(text: str, node: Node, kind: type[ResourceType]) -> Path:
    steps = list(_STEP.finditer(f".{text}"))
    if "".join(step[0] for step in steps) != f".{text}":
        remedy = """Write it like `tags.Owner`, `ingress[0].cidr_blocks` or `tags["a.b"]`."""
        raise Problem("invalid_option", f"`{text}` is not a property path.", remedy, node.location)
    if (name := steps[0][1]) not in kind.properties:
        message = f"`ignore` names `{name}`, which is not a property of {kind.name}."
        raise unknown("unknown_property", message, name, kind.properties, node.location)
    return tuple(int(step[2]) if step[2] else step[1] or step[3] or step[4] for step in steps)


def invalid_value(name: str, complaint: str) -> Problem:
    """From one of a type's rules across fields."""
    message = complaint if f"`{name}`" in complaint else f"`{name}`: {complaint}"
    return Problem("invalid_value", f"{message.rstrip('.')}.", "Correct the value.")


def policies(options: dict[str, Any], defaults: dict[str, Any]) -> tuple[Any, Any, Any]:
    """`adopt`, `deletion` and `created_deletion`, after the defaults."""
    if options.get("lookup"):
        return False, "keep", None
    adopt = options.get("adopt", defaults.get("adopt", False))
    deletion = defaults.get("deletion", "if_empty")
    is_stated = defaults.get("deletion") in ("force", "if_empty") and "deletion" not in options
    created = deletion if is_stated else None
    if adopt and deletion != "protect":
        deletion = "keep"
    return adopt, options.get("deletion", deletion), created
