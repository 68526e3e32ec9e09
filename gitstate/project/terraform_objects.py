"""A root module's resources and `data` blocks as native declarations, as far as its code writes their keys out.

That shows which projects depend on each other, with no Terraform. No plan of the root module itself goes by it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from gitstate.config import Declaration, Producer, ProviderConfig, Ref, Tree, installed_providers, masked, references
from gitstate.config.expand.terraform_section import fixed_values
from gitstate.config.terraform.code import Definition
from gitstate.config.terraform.providers import provider_of
from gitstate.config.terraform.root_module import RootModule
from gitstate.config.terraform.written import Written
from gitstate.config.terraform_outputs import root_module_of
from gitstate.sdk import Provider, ResourceType, TerraformProvider, TerraformType, Values

_declared: WeakKeyDictionary[RootModule, Tree] = WeakKeyDictionary()


def as_declared(tree: Tree) -> Tree:
    """Any other project's tree is returned as it is."""
    if not tree.terraform:
        return tree
    if tree.terraform not in _declared:
        found = {each.address: each for each in _Translation(tree).declarations()}
        providers = {each.provider.name: each.provider for each in found.values()}
        _declared[tree.terraform] = replace(
            tree, resources={**tree.resources, **found}, providers={**tree.providers, **providers}, terraform=None
        )
    return replace(_declared[tree.terraform], terraform=tree.terraform)


def with_data_blocks(tree: Tree) -> Tree:
    """With a lookup for each whose key is whole, so that it can be read."""
    if not (tree.terraform and tree.terraform.code.named("data")):
        return tree
    declared, lookups = as_declared(tree), dict[str, Declaration]()
    for address, each in declared.resources.items():
        is_whole = all(name in each.key for name, spec in each.type.key.items() if spec.required)
        if each.lookup and is_whole and each.parents <= lookups.keys():
            lookups[address] = each
    return replace(declared, resources=lookups)


def passed_on(output: Declaration) -> tuple[Tree, set[str]]:
    """For the lookup of an output: its root module, and those of its own lookups that the value is made from."""
    module = (tree := root_module_of(output)).terraform
    assert module
    sources = module.code.sources(f"output.{output.key['name']}", frozenset({"value"}))
    given = (value for name, value in module.variables.items() if f"var.{name}" in sources)
    addresses, tree = sources.union(ref.name for value in given for ref in references(value)), with_data_blocks(tree)
    return tree, {address for address in addresses & tree.resources.keys() if tree[address].lookup is True}


def may_still_declare(tree: Tree, old: Producer) -> bool:
    """Whether a root module in which no written key means an object may have it all the same."""
    assert tree.terraform
    code, written = tree.terraform.code, as_declared(tree).resources
    alike = (
        n
        for n, each in code.named("resource").items()
        if (row := _row(each.type)) and row[2].native is old.declaration.type
    )
    return not old.tree.terraform or bool(code.closed) or any(name not in written for name in alike)


def may_name(tree: Tree, kind: type[ResourceType], key: Values) -> bool:
    """Whether a root module may declare an object. A delete goes by this, so only another written name rules it out."""
    assert tree.terraform
    code, translation = tree.terraform.code, _Translation(tree)
    alike = ((each, row[2]) for each in code.named("resource").values() if (row := _row(each.type)))
    blocks = (pair for pair in alike if pair[1].native.name == kind.name)
    return bool(code.closed) or not all(translation.names_another(*pair, key) for pair in blocks)


def marked_types(tree: Tree) -> list[tuple[ProviderConfig, set[str]]]:
    """Where a root module may have objects with its mark, and of which types. A remote module may have any."""
    assert tree.terraform
    code, translation = tree.terraform.code, _Translation(tree)
    tables = filter(None, (provider.terraform() for provider in installed_providers().values()))
    every_type = [name for table in tables for name in table.types] if code.closed else []
    blocks = [(each, each.type) for each in code.named("resource").values()]
    places: dict[str, tuple[ProviderConfig, set[str]]] = {}
    for block, type in (*blocks, *((code.definitions[call], type) for call in code.closed for type in every_type)):
        if (found := _row(type)) and found[2].marked and not found[2].part:
            config = translation.provider(block, found[0], found[1])
            places.setdefault(config.name, (config, set()))[1].add(found[2].native.name)
    return list(places.values())


def holds(tree: Tree, lookup: Declaration) -> bool:
    """Whether a root module may have an object inside the looked-up one, or one that points at it."""
    assert tree.terraform
    code, variables = tree.terraform.code, tree.terraform.variables
    ways = {f"var.{name}" for name, value in variables.items() if lookup.address in {r.name for r in references(value)}}
    ways.add(lookup.address)
    for name, each in code.named("resource").items():
        pointing: frozenset[str] | None = None  # all, for a type that we don't know
        if (row := _row(each.type)) and not row[2].part:
            native = row[2].native
            keys = (attribute.partition(".")[0] for field, attribute in row[2].key.items() if "." not in field)
            pointing = frozenset([*keys, *(field for field, spec in native.properties.items() if spec.holds)])
            pointing |= {nested.name for nested in each.block.blocks}
        if pointing != frozenset() and not ways.isdisjoint(code.sources(name, pointing)):
            return True
    return any(not ways.isdisjoint(code.sources(name, None)) for name in code.closed)


@cache
def _row(type: str) -> tuple[type[Provider], TerraformProvider, TerraformType] | None:
    for provider in installed_providers().values():
        if (table := provider.terraform()) and type in table.types and not table.endpoints:
            return provider, table, table.types[type]
    return None


class _Translation:
    def __init__(self, tree: Tree) -> None:
        assert tree.terraform
        self._module, self._code = tree.terraform, tree.terraform.code
        self._fixed = fixed_values(tree, tree.terraform.variables, tree.terraform.workspaces)
        self._written = Written(self._code, self._fixed)

    def declarations(self) -> Iterator[Declaration]:
        """A `data` block may find its object inside another's, so each comes after those that it reads."""
        for name in sorted(self._code.named("data"), key=lambda name: len(self._code.reached(name))):
            block = self._code.definitions[name]
            if self._written.exists(block) and (lookup := self._declaration(name, block)):
                self._fixed[f"{name}.id"] = Ref("resource", name, "id", resource_type=lookup.type)
                yield lookup
        for name, block in self._code.named("resource").items():
            if self._written.exists(block) is not False and (declaration := self._declaration(name, block)):
                yield declaration

    def names_another(self, definition: Definition, row: TerraformType, key: Values) -> bool:
        """A name may be part of an ARN, or differ in case. What a `merge` gives may be overruled by its other parts."""
        for field, attribute in row.key.items() if row.marked and not row.part else ():
            (name, _, entry), top = field.partition("."), attribute.partition(".")[0]
            if not entry:
                ours, theirs = self._argument(definition, attribute), key.get(name)
            elif definition.block.arguments.get(top, "").startswith("{"):
                ours, theirs = self._entries(definition, top).get(entry), (key.get(name) or {}).get(entry)
            else:
                continue
            if isinstance(ours, str) and isinstance(theirs, str):
                first, second = ({*re.findall(r"[^:/]+", each.lower().rstrip("."))} for each in (ours, theirs))
                if not (first <= second or second <= first):
                    return True
        return False

    def _declaration(self, address: str, definition: Definition) -> Declaration | None:
        is_lookup = definition.block.kind == "data"
        if not (found := _row(definition.type)) or found[2].part:
            return None
        (provider, table, row), kind = found, found[2].native
        key: dict[str, Any] = {}
        for field, attribute in row.key.items():
            name, top = field.partition(".")[0], attribute.partition(".")[0]
            if kind.key[name].entries:
                entries = self._entries(definition, top)
                if is_lookup and None in entries.values():
                    return None
                value: Any = {entry: text for entry, text in entries.items() if text is not None} or None
            else:
                value = self._argument(definition, attribute)
            if value is not None and all(ref.kind == "resource" for ref in references(value)):
                key[name] = value
        if not any(not references(value) for value in key.values()):
            return None
        try:
            texts = {name: value for name, value in key.items() if not references(value)}
            key |= row.adjust(texts, {row.key.get(name, name): v for name, v in texts.items()}) if row.adjust else {}
            for name, value in key.items():
                kind.key[name].canonical(masked(value))
        except (ValueError, LookupError):
            return None
        config = self.provider(definition, provider, table)
        parents = frozenset(ref.name for ref in references(key))
        return Declaration(
            address,
            kind,
            config,
            key,
            {} if is_lookup else self._fixed_properties(definition, row),
            parents,
            parents,
            definition.location,
            "keep" if is_lookup else self._module.deletion,
            adopt=not is_lookup and self._module.adopt,
            lookup=is_lookup,
        )

    def _argument(self, definition: Definition, name: str) -> Any:
        expression = definition.block.expressions.get(name)
        value = expression and self._written.value(definition.module, expression)
        return value if isinstance(value, str | Ref) else None

    def _entries(self, definition: Definition, name: str) -> dict[str, Any]:
        """A `data` block may also name a tag in a filter. An entry that can't be made out is None."""
        block, module = definition.block, definition.module
        written = self._written.mapping(module, block.expressions[name]) if name in block.expressions else {}
        entries: dict[str, Any] = {"": None} if written is None else written
        for each in (nested for nested in block.blocks if nested.name == "filter"):
            about, values = each.literal("name") or "", each.expressions.get("values")
            if about.startswith("tag:") or not about:
                entries[about.removeprefix("tag:")] = values and self._written.only_item(module, values)
        return {
            entry: text if isinstance(text, str) and not {*"*?"} & {*text} else None for entry, text in entries.items()
        }

    def _fixed_properties(self, definition: Definition, row: TerraformType) -> dict[str, Any]:
        """Those that tell a new object from one with new tags."""
        specs, found = row.native.properties, {}
        for name in (name for name in definition.block.expressions if name in specs and specs[name].immutable is True):
            if (
                isinstance(value := self._argument(definition, name), str)
                and specs[name].schema.get("type") == "string"
            ):
                with suppress(ValueError):
                    specs[name].canonical(value)
                    found[name] = value
        return found

    def provider(self, definition: Definition, provider: type[Provider], table: TerraformProvider) -> ProviderConfig:
        labels = definition.block.labels
        address = definition.module.prefix + ".".join(("data", *labels) if definition.block.kind == "data" else labels)
        name = provider_of(self._code, address)
        block = self._code.definitions.get(f"provider.{name}")
        written = (
            (each, self._argument(place, each)) for place in (block, definition) if place for each in table.overrides
        )
        settings = {each: value for each, value in written if isinstance(value, str)}
        return ProviderConfig(" ".join([name, *settings.values()]), provider, settings, definition.location)
