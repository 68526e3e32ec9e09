"""What must be committed so that a state's values outlive it."""

from __future__ import annotations

import json
from collections.abc import Iterable

from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Diagnostic, error
from gitstate.sdk import Values
from gitstate.terraform.process.plan_json import block_of, known
from gitstate.terraform.rebuild.state_only import times
from gitstate.terraform.rebuild.state_only.derivation import value_in
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import GIVEN_ONCE, STORES, TIMES, arguments_of, deciding, is_state_only
from gitstate.terraform.rebuild.state_only.pins import digest, document_of
from gitstate.terraform.rebuild.state_only.refusals import STORE_IT, refusal_of
from gitstate.values.inputs import texts


def pins_from(
    code: Code, environment: str, recorded: Iterable[tuple[str, str, Values]]
) -> tuple[str | None, list[Diagnostic]]:
    """From each instance's address, type and attributes: the file's new text, if it changes, and the refusals."""
    instances = [each for each in recorded if block_of(each[0]) in code.definitions]
    stored = [
        text for _, type, values in instances for name in STORES.get(type, ()) for text in texts(values.get(name))
    ]
    instances = [each for each in instances if is_state_only(each[1]) or each[1] in GIVEN_ONCE]
    entries = {address: entry for address, _, values in instances if (entry := _entry(code, address, values))}
    document = document_of(code)
    own = document["environments"].get(environment, {})
    entries |= {a: {**entries[a], "reruns": own[a]["reruns"]} for a in entries.keys() & own if "reruns" in own[a]}
    environments = document["environments"] | {environment: own | entries}
    is_new = entries and environments != document["environments"]
    text = (
        json.dumps(document | {"environments": environments}, indent=2, ensure_ascii=False) + "\n" if is_new else None
    )
    refused = {address: _refusal(code, block_of(address), values, stored) for address, _, values in instances}
    return text, [
        error("state_only", f"{address}: {refusal[0]}", refusal[1], code.location(block_of(address)), address)
        for address, refusal in refused.items()
        if refusal
    ]


def _entry(code: Code, address: str, attributes: Values) -> Values | None:
    block = block_of(address)
    definition, nature = code.definitions[block], flows_in(code).nature(block)
    attributes = {name: _untyped(value) for name, value in attributes.items()}
    arguments = known(arguments_of(definition.block, known(attributes)))
    if nature == "one_shot":
        # Triggers may hold ids and secrets. Nothing is kept from which one that is sensitive could be guessed.
        names = deciding(definition.block)
        sources = [code.definitions[name] for name in code.sources(block, names)] if names else []
        is_secret = any(each.block.is_secret or each.block.kind == "data" for each in sources)
        return {"ran": "" if is_secret or any(each.block.kind == "resource" for each in sources) else digest(arguments)}
    if nature != "name" or any(code.definitions[name].block.is_secret for name in code.sources(block, None)):
        return None
    type = definition.type
    return {
        "arguments": arguments,
        "value": attributes[times.start_of(type)] if type in TIMES else value_in(type, attributes),
    }


def _untyped(value: object) -> object:
    """A state file gives the type beside a value that may have any."""
    return value["value"] if isinstance(value, dict) and value.keys() == {"value", "type"} else value


def _refusal(code: Code, block: str, attributes: Values, stored: list[str]) -> tuple[str, str] | None:
    flows = flows_in(code)
    if (refusal := refusal_of(code, block)) or flows.nature(block) in ("name", "one_shot"):
        return refusal
    uses = flows.uses(block)
    values = [attributes.get(use.attribute) for use in uses if not use.is_store]
    if flows.nature(block) == "stored" and all(_is_among(value, stored) for value in values if value):
        return None
    message = "it is a credential that only the state has, so it would be lost."
    return message, f"{STORE_IT}, apply that with plain Terraform, and adopt again."


def _is_among(value: object, stored: list[str]) -> bool:
    quoted = json.dumps(str(value), ensure_ascii=False)[1:-1]
    escaped = "".join(
        f"\\u{ord(letter):04x}" if letter in "<>&" else letter for letter in quoted
    )  # as `jsonencode` does
    return any(form in text for text in stored for form in (str(value), quoted, escaped))
