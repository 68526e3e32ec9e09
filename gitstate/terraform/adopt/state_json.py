"""Reads what `show -json` printed for a state or a plan. Nothing of its content gets into a message."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gitstate.config import leaves
from gitstate.diagnostics import Failure, error
from gitstate.sdk import Values
from gitstate.terraform.process.plan_json import Instance, known, resources_in
from gitstate.values.inputs import texts

_REMEDY = "Make it with `terraform show -json > FILE`, or `terraform show -json PLAN > FILE`."


@dataclass(frozen=True, eq=False)
class Recorded:
    """An instance that the state has."""

    address: str
    type: str
    attributes: Values  # without what is null or empty text, which a state has for what was never set
    sensitive: Values  # attribute -> the text in it that Terraform hides
    is_managed: bool


@dataclass(frozen=True)
class Shown:
    recorded: list[Recorded]
    absent: dict[str, str]  # address -> why it has no object to adopt
    secrets: list[str]  # of variables and outputs


def read_shown(path: str) -> Shown:
    name, data = ("The input", sys.stdin.buffer.read()) if path == "-" else (path, Path(path).read_bytes())

    def refusal(why: str) -> Failure:
        return Failure(error("terraform_json", f"{name} {why}.", _REMEDY))

    try:
        document = json.loads(data)  # which tells UTF-8 from UTF-16, with or without a BOM
    except json.JSONDecodeError as problem:
        raise refusal(f"is not JSON: line {problem.lineno}: {problem.msg}") from None
    except (ValueError, RecursionError):
        raise refusal("is not JSON text") from None
    if isinstance(document, dict) and "lineage" in document:
        raise refusal("is a state file, whose format is Terraform's own affair")
    if not isinstance(document, dict) or not str(document.get("format_version")).startswith(("0.", "1.")):
        raise refusal("is not what `show -json` prints in format 1")
    try:
        shown = _shown(document)
    except (AttributeError, KeyError, TypeError):
        raise refusal("is not what `show -json` prints") from None
    if not shown.absent and not any(each.is_managed for each in shown.recorded):
        raise Failure(error("terraform_json", f"{name} has no resources.", "Check the folder and the workspace."))
    return shown


def _shown(document: Values) -> Shown:
    values = document.get("prior_state", document).get("values", {})
    recorded, absent = [], {}
    for each in resources_in(values.get("root_module", {})):
        address, is_deposed = each["address"], "deposed_key" in each
        if is_deposed:
            absent[f"{address} (deposed {each['deposed_key']})"] = "Terraform has replaced it, and has yet to delete it"
        attributes = {name: value for name, value in known(each.get("values") or {}).items() if value != ""}
        marks = {name: marks for name, marks in each.get("sensitive_values", {}).items() if True in leaves(marks)}
        instance = Instance(address, "", each["type"], each["name"], None, "", "", 0, before=attributes)
        hidden = {name: [*texts([*replace(instance, sensitive={name: marks[name]}).secrets()])] for name in marks}
        recorded.append(
            Recorded(address, each["type"], attributes, hidden, each["mode"] == "managed" and not is_deposed)
        )
    for change in document.get("resource_changes", ()):
        if change["mode"] == "managed" and change["change"]["actions"] == ["create"]:
            absent[change["address"]] = "the plan has yet to create it"
    return Shown(recorded, absent, [*texts([*_hidden_values(document, values)])])


def _hidden_values(document: Values, values: Values) -> Iterator[Any]:
    declared = document.get("configuration", {}).get("root_module", {}).get("variables", {})
    for name, given in document.get("variables", {}).items():
        if declared.get(name, {}).get("sensitive"):
            yield given.get("value")
    yield from (output.get("value") for output in values.get("outputs", {}).values() if output.get("sensitive"))
