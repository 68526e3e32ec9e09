"""The instances and provider settings that Terraform's plan would show, as far as the files say."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from gitstate.config import Tree, references
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.modules import Module
from gitstate.config.terraform.providers import provider_of
from gitstate.sdk import UNKNOWN, Values
from gitstate.terraform.assess.evaluate.scopes import Member, Program
from gitstate.terraform.assess.evaluate.values import Mark, Open, derived, item
from gitstate.terraform.process.plan_json import Instance, block_of
from gitstate.terraform.process.probes import Probed
from gitstate.terraform.rebuild.keys import KeyRules

OPEN = "(not in the files: "  # starts the text that stands for a value which only a run knows


class Prediction:
    def __init__(self, tree: Tree, code: Code, rules: KeyRules) -> None:
        assert tree.terraform
        fixed: dict[str, Any] = {"var.gitstate_owner": tree.owner, "var.gitstate_environment": tree.environment}
        fixed["terraform.workspace"] = tree.environment if tree.terraform.workspaces else "default"
        for name, value in tree.terraform.variables.items():
            if any(references(value)):
                is_secret = code.definitions[f"var.{name}"].block.is_secret
                fixed[f"var.{name}"] = derived(name, marks=Mark.SENSITIVE if is_secret else Mark.NONE)
        self.code, self._rules, self._program = code, rules, Program(code, fixed)

    @cached_property
    def members(self) -> dict[str, Member]:
        """Of the resources, by address."""
        return {each.address: each for each in self._program.root.walk("resource")}

    @cached_property
    def called(self) -> set[str]:
        """The calls of modules that may have an instance."""
        return {each.name for each in self._program.root.walk("module")}

    def instances(self, are_made: bool) -> list[Instance]:
        """In an empty account, or once all `are_made`, when ids are known too."""
        return [self._instance(each, are_made) for each in self.members.values()]

    def providers(self, probed: Iterable[Probed]) -> Values:
        """Two blocks that differ only in an override, such as the region, are taken to lead to one account."""
        members, blocks = {each.name: each for each in self._program.root.walk("provider")}, {}
        for each in probed:
            member = members.get(f"provider.{each.name}")
            values = member.arguments() if member else {}
            login = {name: value for name, value in values.items() if name not in ("alias", *each.table.overrides)}
            probes = {name: values.get(name) or derived(name, ascii(login)) for name in each.table.probes}
            asked = {name: value for name, value in values.items() if name in each.table.arguments}
            blocks[each.name] = _as_planned({n: v for n, v in asked.items() if v is not None} | probes, False, False)
        return blocks

    def data(self, type: str) -> list[Values]:
        """The instances of one type of data source, as a plan lists them."""
        members = (each for each in self._program.root.walk("data") if each.definition.type == type)
        return [
            {"address": each.address, "type": type, "values": _as_planned(each.arguments(), False, False)}
            for each in members
        ]

    def provider_argument(self, name: str, argument: str) -> Any:
        members = (each for each in self._program.root.walk("provider") if each.name == f"provider.{name}")
        return next((each.argument(argument) for each in members), None)

    def _instance(self, member: Member, are_made: bool) -> Instance:
        block, values = member.definition.block, member.arguments()
        type, label = block.labels
        for top, _, entry in (name.partition(".") for name in self._rules.deciding(type)):
            if entry.isidentifier() and isinstance(whole := values.get(top), Open) and not whole.marks & Mark.LATER:
                values[top] = {entry: item(whole, entry)}
        # What makes an instance doubtful is mostly what makes its value null, as in `count = var.zone == null ? 0 : 1`.
        after = _as_planned(values, are_made, member.is_certain)
        made_up = (name.removesuffix("_prefix") for name, value in after.items() if name.endswith("_prefix") and value)
        after |= {name: UNKNOWN for name in (*made_up, *self._rules.identifiers) if after.get(name) is None}
        sensitive = {name: marks for name, value in values.items() if (marks := _sensitive(value))}
        provider = next(iter(block.providers), type.partition("_")[0])
        source = _source(member.definition.module, provider.partition(".")[0])
        provider = provider_of(self.code, block_of(member.address))
        module = member.scope.prefix.removesuffix(".")
        return Instance(
            member.address, module, type, label, member.index, source, provider, 0, after=after, sensitive=sensitive
        )


def _as_planned(value: Any, are_made: bool, may_be_null: bool) -> Any:
    if isinstance(value, dict):
        return {key: _as_planned(each, are_made, may_be_null) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_planned(each, are_made, may_be_null) for each in value]
    if not isinstance(value, Open):
        return value
    if value.marks & Mark.LATER and not are_made:
        return UNKNOWN
    return None if value.marks & Mark.NULLABLE and may_be_null else f"{OPEN}{value.symbol})"


def _sensitive(value: Any) -> Any:
    """As a plan has it: `True` at each path that is."""
    if isinstance(value, dict):
        return {key: marks for key, each in value.items() if (marks := _sensitive(each))}
    if isinstance(value, list):
        return inner if any(inner := [_sensitive(each) for each in value]) else []
    return isinstance(value, Open) and bool(value.marks & Mark.SENSITIVE)


def _source(module: Module, name: str) -> str:
    """Of the provider that a module knows by this name."""
    for required in (each for file in module.files.values() for top in file.nested("terraform") for each in top.blocks):
        if required.kind == "required_providers" and name in required.expressions:
            return next((each.literal for each in required.expressions[name].entries("source") if each.literal), name)
    return name
