"""The instances and provider settings that Terraform's plan would show, as far as the files say."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from gitstate.config import Tree, references
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.providers import BlockName, choice_of, type_of
from gitstate.sdk import UNKNOWN, TerraformProvider, Values
from gitstate.terraform.assess.evaluate.scopes import Member, Program
from gitstate.terraform.assess.evaluate.values import Mark, Open, derived, item
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.process.probes import _BLOCKS, Probes, _keyed
from gitstate.terraform.rebuild.keys import KeyRules

OPEN = "(not in the files: "  # starts the text that stands for a value which only a run knows


class Prediction:
    def __init__(self, tree: Tree, code: Code, rules: KeyRules) -> None:
        assert tree.terraform
        fixed: dict[str, Any] = {"var.gitstate_owner": tree.owner, "var.gitstate_environment": tree.environment}
        fixed["path.root"] = "."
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

    @cached_property
    def provider_blocks(self) -> dict[str, list[Member]]:
        """Their instances, by names as `Instance.provider` has them, without keys."""
        blocks: dict[str, list[Member]] = {}
        for each in self._program.root.walk("provider"):
            blocks.setdefault(each.name.removeprefix("provider."), []).append(each)
        return blocks

    def providers(self, probes: Probes, are_made: bool) -> Values:
        """What each block in use comes to. `probes` learns the keys of those with `for_each`, as from a plan."""
        inputs: dict[str, dict[str, Any]] = {}
        for each in probes.probed:
            name = BlockName.of(each.name)
            members = self.provider_blocks.get(str(name._replace(key="")), [])
            keyed = {str(member.index): _settings(each.table, member.arguments(), are_made) for member in members}
            values = (
                keyed if "for_each" in each.block.arguments else keyed.get("None", _settings(each.table, {}, are_made))
            )
            inputs.setdefault(self.code.module(name.module).prefix + _BLOCKS, {})[name.within] = values
        return probes.read(inputs)

    def data(self, type: str) -> list[Values]:
        """The instances of one type of data source, as a plan lists them."""
        members = (each for each in self._program.root.walk("data") if each.definition.type == type)
        return [
            {"address": each.address, "type": type, "values": _as_planned(each.arguments(), False, False)}
            for each in members
        ]

    def _provider(self, member: Member) -> str:
        """If the files don't say which instance of a block it chooses, the first stands in."""
        choice = choice_of(self.code, member.name)
        if not (keys := [str(each.index) for each in self.provider_blocks.get(choice.block, ()) if choice.chooser]):
            return choice.block
        chooser = member
        while chooser.name != choice.chooser and chooser.scope.call:
            chooser = chooser.scope.call
        key = chooser.evaluated(f"tostring({choice.key})")
        return _keyed(choice.block, key if key in keys else keys[0])

    def _instance(self, member: Member, are_made: bool) -> Instance:
        block, values = member.definition.block, member.arguments()
        type, label = block.labels
        rule = self._rules.named(type)
        values = _picked(values, [name.split(".") for name in (rule.names if rule else ())])
        # What makes an instance doubtful is mostly what makes its value null, as in `count = var.zone == null ? 0 : 1`.
        after = _as_planned(values, are_made, member.is_certain)
        made_up = [name.removesuffix("_prefix") for name, value in after.items() if name.endswith("_prefix") and value]
        made_up += [rule.row.made_up.attribute] if rule and rule.row and rule.row.made_up else []
        after |= {name: UNKNOWN for name in (*made_up, *self._rules.identifiers) if after.get(name) is None}
        sensitive = {name: marks for name, value in values.items() if (marks := _sensitive(value))}
        provider = self._provider(member)
        source = type_of(self.code, provider)
        module = member.scope.prefix.removesuffix(".")
        return Instance(
            member.address, module, type, label, member.index, source, provider, 0, after=after, sensitive=sensitive
        )


def _settings(table: TerraformProvider, values: Values, are_made: bool) -> Any:
    """Two blocks that differ only in an override, such as the region, are taken to lead to one account."""
    login = {name: value for name, value in values.items() if name not in ("alias", *table.overrides)}
    probes = {name: values.get(name) or derived(name, ascii(login)) for name in table.probes}
    asked = {name: value for name, value in values.items() if name in table.arguments and value is not None}
    return _as_planned(asked | probes, are_made, False)


def _picked(value: Any, paths: list[list[str]]) -> Any:
    """Where a mapping is open, the entries on these paths stand for it."""
    names = {path[0] for path in paths if path and path[0].isidentifier()}
    if names and isinstance(value, Open) and not value.marks & Mark.LATER:
        value = {name: item(value, name) for name in names}
    if not isinstance(value, dict):
        return value
    return value | {n: _picked(value[n], [path[1:] for path in paths if path[:1] == [n]]) for n in names & value.keys()}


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
