"""What the code alone shows to be past rebuilding. `tf assess` and a run ask the same function."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.syntax import Reference
from gitstate.diagnostics import Diagnostic, error, warning
from gitstate.terraform.process.plan_json import block_of
from gitstate.terraform.rebuild.state_only import times
from gitstate.terraform.rebuild.state_only.addresses import former
from gitstate.terraform.rebuild.state_only.derivation import SECRET
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import (
    GIVEN_ONCE,
    IMPURE,
    MADE,
    ONE_SHOTS,
    RANDOM,
    TIMES,
    deciding,
    is_state_only,
)
from gitstate.terraform.rebuild.state_only.pins import FILE, document_of

STORE_IT = "Have the code store it in an `aws_ssm_parameter` or an `aws_secretsmanager_secret_version`"

_IGNORED_WHOLE = re.compile(r"\b(all|input|triggers)\b(?!\s*[\[.])")


def refusals(code: Code) -> dict[str, Diagnostic]:
    """By block. A warning is about what a run must be given."""
    found = {}
    for name, each in code.named("resource").items():
        if not (is_state_only(each.type) or each.type in GIVEN_ONCE):
            continue
        if refusal := refusal_of(code, name):
            found[name] = error("state_only", f"{name}: {refusal[0]}", refusal[1], each.location, name)
        elif each.type in TIMES and times.start_of(each.type) not in each.block.written and not _is_pinned(code, name):
            remedy = f"`gitstate tf adopt` pins it in {FILE}. For a new one, `gitstate tf plan` gives the line."
            found[name] = warning("value_unpinned", f"{name}: its time must be pinned.", remedy, each.location, name)
        elif (source := made_source(code, name)) and not _is_pinned(code, name):
            message = f"{name}: its value follows from what {source} gets in an apply, so it must be pinned."
            remedy = f"`gitstate tf adopt` pins it in {FILE}. Or keep it by arguments that {source} writes out."
            found[name] = warning("value_unpinned", message, remedy, each.location, name)
        elif flows_in(code).nature(name) == "derived":
            message = f"{name}: it is a credential that the code doesn't store, so a run derives it from {SECRET}."
            remedy = f"{STORE_IT}, if it exists already."
            found[name] = warning("secret_needed", message, remedy, each.location, name)
    return found


def refusal_of(code: Code, block: str) -> tuple[str, str] | None:
    """A message and a remedy."""
    return next(_refusals(code, block), None)


def made_source(code: Code, block: str) -> str | None:
    """A resource from which a derived value takes an id, or the like. An old commit would get today's, or none."""
    flows, names = flows_in(code), deciding(code.definitions[block].block)
    if not names or flows.nature(block) not in ("name", "derived"):
        return None
    steps = {step for each in code.expressions(block, names) for ref in each.all(Reference) for step in ref.steps[2:]}
    made = (name for name in filter(code.is_resource, code.sources(block, names)))
    made = (name for name in made if flows.nature(name) not in ("name", "derived"))
    return min((name for name in made if steps.isdisjoint(code.definitions[name].block.written)), default=None)


def _refusals(code: Code, block: str) -> Iterator[tuple[str, str]]:
    definition, flows = code.definitions[block], flows_in(code)
    type, nature = definition.type, flows.nature(block)
    if nature == "lost" and type not in MADE:
        remedy = "Make it once, commit it or pass it as a variable, and remove the resource."
        yield f"{type} exists only in a state, so it can't be rebuilt.", remedy
    elif nature == "lost":
        use = next(each for each in flows.unstored(block) if type not in RANDOM or each.attribute == "bcrypt_hash")
        message = f"only a state has its `{use.attribute}`, which {use.block} uses."
        yield message, f"{STORE_IT}, where gitstate reads it back. Or make it by hand, and pass it as a variable."
    named = sorted(f"`{use.argument}` of {use.block}" for use in flows.uses(block) if use.meaning == "naming")
    if named and type in ONE_SHOTS:
        yield f"only a state has its `id`, which goes into {named[0]}.", "Name that object with a `random_id`."
    if named and nature != "name" and type in RANDOM:
        secret = min((use.block for use in flows.uses(block) if use.meaning == "secret"), default=None)
        message = f"it is a credential{f' for {secret}' if secret else ''}, and {named[0]} would show it."
        yield message, "Give the name a `random_id` of its own."
    ignored = _IGNORED_WHOLE.findall(definition.block.lifecycle("ignore_changes") or "") if type in ONE_SHOTS else []
    for name in sorted(definition.block.written & ({"input", "triggers"} if "all" in ignored else {*ignored})):
        if readers := flows.readers(block, {"input", "output"} if name == "input" else {name}):
            message = f"only a state has the first `{name}`, which `ignore_changes` keeps and {min(readers)} reads."
            yield message, "Write that value out, and take it out of `ignore_changes`."
    if nature == "one_shot" or not is_state_only(type):
        return
    if definition.block.nested("provisioner"):
        yield "Terraform never creates it here, so its provisioner would not run.", "Move that to a `terraform_data`."
    if nature != "stored":
        yield from _unsteady(code, block, nature == "name")


def _unsteady(code: Code, block: str, is_name: bool) -> Iterator[tuple[str, str]]:
    """A derived value is only as steady, and as secret, as its arguments."""
    definition = code.definitions[block]
    if definition.block.lifecycle("replace_triggered_by"):
        yield "no commit could say whether `replace_triggered_by` has fired.", "Put those values in its `keepers`."
    if not (names := deciding(definition.block)):
        return
    if impure := IMPURE & code.functions(block, names):
        yield f"`{min(impure)}()` would give it a new value at every run.", "Write a fixed value."
    for name in sorted(code.sources(block, names)):
        source = code.definitions[name].block
        nature = flows_in(code).nature(name) if code.is_resource(name) and is_state_only(source.labels[0]) else None
        if is_name and (source.is_secret or nature in ("stored", "derived")):
            yield f"it would be derived from the secret in {name}, and is public.", "Keep it by a version number."
        if not is_name and (source.kind == "data" or nature == "stored"):
            yield f"no commit would show that {name} has given it a new value.", "Keep it by a version number."
    if not is_name and (made := made_source(code, block)):
        message = f"its value would follow from what {made} gets only in an apply, which is too late to derive it."
        yield message, f"Keep it by arguments that {made} writes out."


def _is_pinned(code: Code, block: str) -> bool:
    pinned = {block_of(address) for entries in document_of(code)["environments"].values() for address in entries}
    return not pinned.isdisjoint(map(block_of, former(code, block)))
