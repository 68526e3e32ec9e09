"""The instances that a run's first plan would show, as far as the files say."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gitstate.config import Tree, references
from gitstate.config.terraform.code import Code
from gitstate.sdk import UNKNOWN
from gitstate.terraform.assess.evaluate.scopes import Member, Program
from gitstate.terraform.assess.evaluate.values import Mark, Open, derived, open_parts
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.keys import KeyRules


@dataclass(frozen=True, eq=False)
class Predicted:
    """`instance` has a made-up text for each value that only a run knows. `values` has an `Open` there."""

    member: Member
    instance: Instance
    values: dict[str, Any]


def program_of(tree: Tree, code: Code) -> Program:
    assert tree.terraform
    fixed: dict[str, Any] = {"var.gitstate_owner": tree.owner, "var.gitstate_environment": tree.environment}
    fixed["terraform.workspace"] = tree.environment if tree.terraform.workspaces else "default"
    for name, value in tree.terraform.variables.items():
        if any(references(value)):
            is_secret = code.definitions[f"var.{name}"].block.is_secret
            fixed[f"var.{name}"] = derived(name, marks=Mark.SENSITIVE if is_secret else Mark.NONE)
    return Program(code, fixed)


def predicted(program: Program, rules: KeyRules) -> Iterator[Predicted]:
    for member in program.root.walk("resource"):
        block, code = member.definition.block, program.code
        type, label = block.labels
        wanted = {name.partition(".")[0] for name in rules.deciding(type)}
        wanted |= {f"{name}_prefix" for name in wanted}
        values = {name: member.argument(name) for name in wanted & block.written}
        for name in rules.deciding(type):
            top, _, entry = name.partition(".")
            if isinstance(whole := values.get(top), Open) and entry and not whole.marks & Mark.LATER:
                values[top] = {entry: whole.member(entry) if whole.member else derived(entry, whole)}
        after = {name: as_planned(value) for name, value in values.items()}
        after |= {name: UNKNOWN for name in wanted if after.get(f"{name}_prefix") and after.get(name) is None}
        sensitive = {name: _sensitive(value) for name, value in values.items()}
        provider = next(iter(block.providers), type.partition("_")[0])
        source = _source(code, member, provider.partition(".")[0])
        module = member.scope.prefix.removesuffix(".")
        instance = Instance(
            member.address, module, type, label, member.index, source, provider, 0, after=after, sensitive=sensitive
        )
        yield Predicted(member, instance, values)


def as_planned(value: Any) -> Any:
    if isinstance(value, Open):
        return UNKNOWN if value.marks & Mark.LATER else None if value.marks & Mark.NULLABLE else f"({value.symbol})"
    if isinstance(value, dict):
        return {key: as_planned(each) for key, each in value.items()}
    return [as_planned(each) for each in value] if isinstance(value, list) else value


def _sensitive(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sensitive(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_sensitive(each) for each in value]
    return any(part.marks & Mark.SENSITIVE for part in open_parts(value))


def _source(code: Code, member: Member, name: str) -> str:
    """Of the provider that its module knows by this name."""
    files = member.definition.module.files.values()
    for required in (each for file in files for top in file.nested("terraform") for each in top.blocks):
        if required.kind == "required_providers" and name in required.expressions:
            return next((each.literal for each in required.expressions[name].entries("source") if each.literal), name)
    return name
