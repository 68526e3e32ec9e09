"""Code that makes a plan show what each `provider` block comes to, and so where Terraform's calls go."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.providers import BlockName, choice_of, type_of
from gitstate.config.terraform.syntax import Block
from gitstate.sdk import TerraformProvider, Values
from gitstate.terraform.process.addresses import steps_of

OUTPUTS = "terraform_data.gitstate_outputs"

_BLOCKS = "terraform_data.gitstate_probe"
_KEYS = "terraform_data.gitstate_probe_keys"  # apart, since a resource's loop may fail until its parent is found


@dataclass(frozen=True)
class Probed:
    name: str  # as `Instance.provider` has it, such as `aws.west`
    table: TerraformProvider
    block: Block


class Probes:
    """Each module that has blocks in use gets a resource whose input is their values."""

    def __init__(self, code: Code, tables: Mapping[str, TerraformProvider]) -> None:
        self.needed: set[str] = set()  # the blocks that only removed resources use
        self._code, self._tables = code, tables
        self._choices = {name: choice_of(code, name) for name in code.named("resource")}
        self._instances: dict[str, list[str]] = {}  # of the blocks with `for_each`
        self._keys: dict[str, Any] = {}  # by a resource's name, and then by its chooser's own key

    @property
    def probed(self) -> list[Probed]:
        """A block with `for_each` gives its instances, once a plan has shown them."""
        blocks = self._in_use()
        return [replace(each, name=name) for each in blocks for name in self._instances.get(each.name, [each.name])]

    def unused(self, type: str) -> list[str]:
        names = (name.removeprefix("provider.") for name in self._code.named("provider"))
        in_use = {each.name for each in self._in_use()}
        return [name for name in names if name not in in_use and type_of(self._code, name) == type]

    def files(self) -> dict[str, str]:
        """By the modules' folders, which calls may share."""
        parts = defaultdict[str, dict[str, None]](dict)
        inputs = defaultdict[tuple[str, str], dict[str, str]](dict)
        for each in self._in_use():
            name = BlockName.of(each.name)
            folder = self._code.module(name.module).folder
            data, inputs[folder, _BLOCKS][json.dumps(name.within)] = _probe(each, name.within)
            parts[folder] |= dict.fromkeys(data)
        for resource, choice in self._choices.items():
            if choice.chooser:
                chooser = self._code.definitions[choice.chooser]
                inputs[chooser.module.folder, _KEYS][json.dumps(resource)] = _for_each_instance(
                    chooser.block, f"tostring({choice.key})"
                )
        inputs.setdefault((self._code.folder, _BLOCKS), {})
        for (folder, address), values in inputs.items():
            parts[folder][_holding(address, values)] = None
        return {folder: "".join(texts) for folder, texts in parts.items()}

    def targets(self) -> list[str]:
        modules = {"", *(BlockName.of(each.name).module for each in self._in_use())}
        choosers = (self._code.definitions[each.chooser] for each in self._choices.values() if each.chooser)
        blocks = (self._code.module(name).prefix + _BLOCKS for name in modules)
        return sorted({*blocks, *(each.module.prefix + _KEYS for each in choosers)})

    def is_probe(self, address: str) -> bool:
        return address.endswith((_BLOCKS, _KEYS))

    def read(self, inputs: Mapping[str, Any]) -> Values:
        """What each block comes to, from the inputs of the probes in a plan, by their addresses."""
        found: dict[str, Any] = {}
        for address, values in ((a, values) for a, values in inputs.items() if isinstance(values, dict)):
            if address.endswith(_KEYS):
                self._keys |= values
                continue
            for within, value in values.items():
                name = str(BlockName.of(within)._replace(module=address.removesuffix(_BLOCKS).removesuffix(".")))
                block = self._code.definitions.get(f"provider.{name}")
                if block and "for_each" in block.block.arguments and isinstance(value, dict):
                    instances = {_keyed(name, key): each for key, each in value.items()}
                    self._instances[name] = list(instances)
                    found |= instances
                else:
                    found[name] = value
        return found

    def provider_at(self, address: str) -> str:
        """Empty for an instance that the code doesn't have."""
        steps = list(steps_of(address))
        names = [name for name, _ in steps]
        if not (choice := self._choices.get(block := ".".join(names))):
            return ""
        own = next((key for n, (_, key) in enumerate(steps, 1) if ".".join(names[:n]) == choice.chooser), None)
        keys = self._keys.get(block)
        key = keys.get("" if own is None else str(own)) if isinstance(keys, dict) else None
        return _keyed(choice.block, key) if isinstance(key, str) else choice.block

    def _in_use(self) -> Iterator[Probed]:
        """Terraform configures no other, so its credentials may not work."""
        defaults = (name for name in self._tables if f"provider.{name}" in self._code.definitions)
        for name in sorted({*defaults, *self.needed, *(each.block for each in self._choices.values())}):
            definition = self._code.definitions.get(f"provider.{name}")
            table = self._tables.get(type_of(self._code, name))
            if table and (definition or not BlockName.of(name).alias) and self._is_wanted(name, table):
                yield Probed(name, table, definition.block if definition else Block("provider"))

    def _is_wanted(self, name: str, table: TerraformProvider) -> bool:
        """A server is reached only for the sake of an object in it."""
        users = (resource for resource, choice in self._choices.items() if choice.block == name)
        is_used = any(self._code.definitions[resource].type in table.types for resource in users)
        return is_used or name in self.needed or not table.endpoints


def _probe(probed: Probed, name: str) -> tuple[list[str], str]:
    """The data sources to read through a block, and the expression for its values."""
    data, values = [], arguments_of(probed.block, frozenset(probed.table.arguments))
    loop = probed.block.arguments.get("for_each")
    start, key = (f"for_each = {loop}\n", "[each.key]") if loop else ("", "")
    for setting, reading in probed.table.probes.items():
        source, _, attribute = reading.partition(".")
        label = f"gitstate_{name.replace('.', '--')}_{setting}"
        data.append(f'data "{source}" "{label}" {{\n{start}provider = {name}{key}\n}}\n')
        values[setting] = f"data.{source}.{label}{key}.{attribute}"
    return data, _for_each_instance(probed.block, _mapping(values)) if loop else _mapping(values)


def _for_each_instance(block: Block, value: str) -> str:
    """A mapping from the keys of a block's instances to what an expression comes to in each."""
    if loop := block.arguments.get("for_each"):
        entries = f"[for key, value in (\n{loop}\n) : {{ key = key, value = value }}]"
        return f"{{ for each in {entries} : each.key => (\n{value}\n) }}"
    if loop := block.arguments.get("count"):
        return f"{{ for count in [for n in range(\n{loop}\n) : {{ index = n }}] : count.index => (\n{value}\n) }}"
    return _mapping({'""': value})


def _keyed(block: str, key: str) -> str:
    return f"{block}[{json.dumps(key, ensure_ascii=False)}]"


def _holding(address: str, values: Mapping[str, str]) -> str:
    kind, label = address.split(".")
    return f'resource "{kind}" "{label}" {{\ninput = {_mapping(values)}\n}}\n'


def outputs_code(code: Code, names: Collection[str]) -> str:
    """A resource that holds some outputs. As a target, it has Terraform evaluate what they need and nothing else."""
    texts = {name: code.definitions[f"output.{name}"].block.arguments.get("value", "null") for name in sorted(names)}
    return _holding(OUTPUTS, {json.dumps(name, ensure_ascii=False): f"(\n{text}\n)" for name, text in texts.items()})


def arguments_of(block: Block, names: frozenset[str] | None = None) -> dict[str, str]:
    """As expressions. The blocks of one kind become a list."""
    values = {name: text for name, text in block.arguments.items() if not names or name in names}
    for name in {nested.name for nested in block.blocks if not names or nested.name in names}:
        values[name] = f"flatten([{', '.join(_list(nested) for nested in block.blocks if nested.name == name)}])"
    return values


def _list(block: Block) -> str:
    if block.kind != "dynamic":
        return f"[{_mapping(arguments_of(block))}]"
    content = _mapping(arguments_of(next(iter(block.nested("content")), Block(""))))
    entries = f"[for key, value in {block.arguments.get('for_each')} : {{ key = key, value = value }}]"
    return f"[for {block.arguments.get('iterator', block.name)} in {entries} : {content}]"


def _mapping(values: Mapping[str, str]) -> str:
    return "{\n" + "".join(f"{name} = {text}\n" for name, text in values.items()) + "}"
