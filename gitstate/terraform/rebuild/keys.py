"""Which object an instance means, by the providers' tables and the project's own `keys`."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config import leaves
from gitstate.config.registry import terraform_tables
from gitstate.config.terraform.code import LOOPS, Code
from gitstate.config.terraform.folders import machine_paths
from gitstate.config.terraform.root_module import OWN_VARIABLES
from gitstate.live.client import implements
from gitstate.sdk import UNKNOWN, Provider, TerraformProvider, TerraformTemplate, TerraformType, Values, is_known
from gitstate.terraform.process.plan_json import Instance, dig, known
from gitstate.terraform.rebuild.state_only.kinds import is_state_only
from gitstate.terraform.rebuild.state_only.sources import behind
from gitstate.terraform.rebuild.templates import required_by, template_of

_IMPURE = frozenset({"timestamp", "plantimestamp", "uuid", "bcrypt"})


class InstanceError(Exception):
    def __init__(self, code: str, message: str, remedy: str) -> None:
        self.code, self.message, self.remedy = code, message, remedy


class Keyless(InstanceError):
    """The instance has no key of its own. That is a refusal only if its object can't be found by its address."""

    def __init__(self, message: str, remedy: str = "", is_written: bool = False) -> None:
        super().__init__("no_key", message, remedy)
        self.is_written = is_written  # the code gives a key, but a new one at every run


@dataclass(frozen=True)
class KeyRule:
    """With a `template` there is no look-up of ours, and Terraform's own read says whether the object exists."""

    row: TerraformType | None = None
    template: TerraformTemplate | None = None

    @property
    def required(self) -> list[str]:
        if not self.row:
            return required_by(self.template) if self.template else []
        fields = self.row.native.key
        names = [name for field, name in self.row.key.items() if fields[field.partition(".")[0]].required]
        return [*names, *filter(None, [self.row.by_id])]

    @property
    def names(self) -> list[str]:
        """The attributes that say which object is meant."""
        more = (*self.row.key.values(), *self.row.also) if self.row else self.template.also if self.template else ()
        return list(dict.fromkeys([*self.required, *more]))

    @property
    def is_tag_keyed(self) -> bool:
        return bool(self.row and not self.row.part and any(f.entries for f in self.row.native.key.values()))

    @property
    def by_address(self) -> KeyRule | None:
        """The rule for an instance with no key, if its object can be marked and listed."""
        row = self.row
        if not row or row.part or not (row.marked or row.marked_if_keyless) or not implements(row.native, "scan"):
            return None
        return self if row.marked else replace(self, row=replace(row, marked=True))

    def naming(self, attributes: Values | None) -> Values:
        """The values of `names`. Many that were never set read back as "" once the object exists."""
        values = {name: dig(attributes, name) for name in self.names}
        return nested({name: value for name, value in values.items() if value != ""})

    def native_key(self, naming: Values) -> Values:
        assert self.row
        key = nested({field: dig(naming, name) for field, name in self.row.key.items()})
        try:
            key = dict(self.row.adjust(key, naming)) if self.row.adjust else key
            for name, value in key.items():
                self.row.native.key[name].canonical(value)
        except ValueError as problem:
            raise Keyless(f"its object can't be found again: {problem}.") from None
        return key


class KeyRules:
    def __init__(self, keys: Mapping[str, str | Values]) -> None:
        offered = terraform_tables()
        self.tables: dict[str, TerraformProvider] = {table.name: table for _, table in offered}
        self.providers: dict[str, type[Provider]] = {table.name: provider for provider, table in offered}
        self.identifiers = {name for table in self.tables.values() for name in table.identifiers}
        self._keys = keys
        self._in_use: set[str] = set()  # the tables that have given an instance its rule

    def set_aside(self, table: TerraformProvider, code: Code, keys: Mapping[str, str | Values]) -> bool:
        """Go by `keys` for a provider that our look-ups can't follow, if the code has an entry for each of its types.

        A run finds all of a provider's objects in one way, or it would take one object for two.
        """
        types = {each.type for each in code.named("resource").values() if each.type in table.types}
        if table.name in self._in_use or not types or not types <= {*keys, *self._keys}:
            return False
        self.tables.pop(table.name, None)
        return True

    def table_of(self, instance: Instance) -> TerraformProvider | None:
        return self.tables.get(instance.source.rpartition("/")[2])

    def is_known(self, type: str) -> bool:
        """Whether it needs no entry under `keys`. If it has one all the same, that is only for earlier objects."""
        return any(type in table.templates or type in table.types for table in self.tables.values())

    def named(self, type: str, keys: Mapping[str, str | Values] | None = None) -> KeyRule | None:
        """`keys` are an old commit's own, for a type that the head has dropped."""
        if template := next((each.templates[type] for each in self.tables.values() if type in each.templates), None):
            return KeyRule(None, template)
        if row := next((table.types[type] for table in self.tables.values() if type in table.types), None):
            return KeyRule(row)
        return KeyRule(None, template_of(entry)) if (entry := self.entry_for(type, keys or {})) else None

    def entry_for(self, type: str, keys: Mapping[str, str | Values]) -> str | Values | None:
        return self._keys.get(type) or keys.get(type)

    def deciding(self, type: str) -> frozenset[str]:
        """The attributes that say which object is meant, and where."""
        rule = self.named(type)
        made_up = [f"{rule.row.made_up.attribute}_prefix"] if rule and rule.row and rule.row.made_up else []
        return frozenset([*(rule.names if rule else ()), *made_up]).union(
            *(table.overrides for table in self.tables.values())
        )

    def of(self, instance: Instance, keys: Mapping[str, str | Values]) -> KeyRule:
        # Even with an entry under `keys`: their reads only echo the state, so each would seem to exist, empty.
        if is_state_only(instance.type):
            return KeyRule()
        rule = self.named(instance.type, keys)
        if table := self.table_of(instance):
            self._in_use.add(table.name)
        if rule and (table or not rule.row):
            return rule
        remedy = (
            "If its id is made only of attributes that the code sets, give its form under `terraform.keys` in"
            " gitstate.yaml. The `id` of one in a state shows that. Otherwise move it to a root module with a backend."
        )
        raise InstanceError(
            "unknown_type", f"gitstate doesn't know how to find the objects of {instance.type}.", remedy
        )

    def mark_of(self, instance: Instance, values: Values | None) -> Any:
        table = self.table_of(instance)
        return _tag(table, values, table.mark[1]) if table else None

    def address_of(self, instance: Instance, values: Values | None) -> Any:
        table = self.table_of(instance)
        return _tag(table, values, table.address_mark) if table and table.address_mark else None

    def has_mark(self, instance: Instance, rule: KeyRule) -> bool:
        if rule.row:
            return rule.row.marked and not rule.row.part
        table = self.table_of(instance)
        return bool(table and table.mark[0] in (instance.after or {}))

    def is_marked_later(self, instance: Instance, rule: KeyRule) -> bool:
        """Whether its object has a mark that Terraform can't write."""
        table = self.table_of(instance)
        return bool(table and not table.mark[0] and self.has_mark(instance, rule))


def naming_of(instance: Instance, rule: KeyRule, code: Code, unknown: Collection[str]) -> Values | None:
    """The attributes that say which object is meant, or `None` while one waits for a resource or a variable."""
    row = rule.row
    if row and not (row.key or row.by_id) and (row.native.key or not row.native.unique):
        raise Keyless("nothing in it says which object is meant.")
    values, waiting = {}, set()
    for name in rule.names:
        value, top = dig(instance.after, name), name.partition(".")[0]
        if prefix_of(instance, name) and value is UNKNOWN:
            message = f"`{name}_prefix` has Terraform make up a name that only a state remembers."
            raise Keyless(message, f"Set `{name}`, to the name that the object has now if it exists.")
        if value is not None and True in leaves(_marks_at(instance, name)):
            message = f"`{name}` says which object is meant, and is sensitive."
            remedy = "Keys are shown in plans. If it is no secret, wrap it in `nonsensitive()`."
            raise Keyless(message, remedy) if _is_tag(rule, name) else InstanceError("no_key", message, remedy)
        if not is_known(value):
            if any(
                code.is_resource(each) or each in unknown for each in code.sources(instance.block, frozenset({top}))
            ):
                waiting.add(name)
            _require_purity(instance, top, code)
        values[name] = known(value) if is_known(value) else None
    naming = rule.naming(nested(values))
    for name in rule.required:
        if dig(naming, name) is None and name not in waiting:
            remedy = f"Set `{name}` to a value that no other {instance.type} has: the object's own, if it exists."
            raise Keyless(f"it has no `{name}`, so its object can't be found again.", remedy)
    return None if waiting else naming


def shown_naming(instance: Instance, rule: KeyRule) -> Values:
    """Its key without a part that is sensitive, as the `Name` tag of one that is found by its address may be."""
    secret = {name for name in rule.names if True in leaves(_marks_at(instance, name))}
    return rule.naming(nested({name: dig(instance.after, name) for name in rule.names if name not in secret}))


def _marks_at(instance: Instance, name: str) -> Any:
    return (instance.sensitive or {}).get(name.partition(".")[0]) is True or dig(instance.sensitive, name)


def prefix_of(instance: Instance, name: str) -> str:
    """With which the value that Terraform makes up for an attribute starts, if that is known."""
    prefix = dig(instance.after, f"{name}_prefix")
    return prefix if isinstance(prefix, str) else ""


def fixed_prefixes(instance: Instance, rule: KeyRule, code: Code) -> dict[str, str]:
    """By native key attribute, those that the commit alone decides. Under any other, an object may have been made."""

    def is_committed(name: str) -> bool:
        block, call = code.definitions[name].block, code.definitions[name].module.call
        if block.kind == "variable" and not call:
            return name in OWN_VARIABLES or (block.labels[0] in code.values and block.labels[0] not in code.given)
        return block.kind not in ("resource", "data", "ephemeral")

    found: dict[str, str] = {}
    for field, name in rule.row.key.items() if rule.row else ():
        where = instance.block, frozenset({f"{name}_prefix"})
        if (prefix := prefix_of(instance, name)) and all(map(is_committed, code.sources(*where))):
            is_passing = machine_paths(code, *where) or _IMPURE & code.functions(*where)
            found |= {} if is_passing else {field: prefix}
    return found


def may_turn_out_keyless(instance: Instance, rule: KeyRule, code: Code) -> bool:
    """For one whose key waits: whether a tag in it is unknown, or a name that may yet be left to Terraform."""
    written, overwrites = code.definitions[instance.block].block.written, rule.row and rule.row.native.create_overwrites
    for name in (name for name in rule.names if not is_known(dig(instance.after, name))):
        texts = (each.text for each in code.expressions(instance.block, frozenset({name})))
        may_be_null = f"{name}_prefix" in (instance.after or {}) and any(re.search(r"\bnull\b", text) for text in texts)
        if _is_tag(rule, name) or f"{name}_prefix" in written or (may_be_null and not overwrites):
            return True
    return False


def _is_tag(rule: KeyRule, name: str) -> bool:
    return bool(rule.row and any("." in field for field, theirs in rule.row.key.items() if theirs == name))


def _tag(table: TerraformProvider, values: Values | None, name: str) -> Any:
    tags = dig(values, table.mark[0])
    return tags.get(name) if isinstance(tags, dict) else tags


def nested(values: Values) -> dict[str, Any]:
    """From dotted names, without what is null."""
    result: dict[str, Any] = {}
    for name, value in values.items():
        *outer, last = name.split(".")
        if value is not None:
            place = result
            for step in outer:
                place = place.setdefault(step, {})
            place[last] = value
    return result


def _require_purity(instance: Instance, attribute: str, code: Code) -> None:
    if found := _IMPURE & code.functions(instance.block, frozenset({attribute})):
        message = f"`{attribute}` says which object is meant, and `{min(found)}()` is different at every run."
        raise Keyless(message, "Write a fixed value.", is_written=True)


def deciding_sources(code: Code, rules: KeyRules, block: str, provider: str) -> set[str]:
    """What a resource's key, loops and region are made from."""
    attributes = rules.deciding(code.definitions[block].type)
    found = code.sources(block, attributes)
    # Terraform traces sensitive values exactly, and a key with one is refused.
    if "nonsensitive" not in code.functions(block, attributes):
        found = {name for name in found if code.definitions[name].block.arguments.get("sensitive") != "true"}
    if (provider := provider.partition("[")[0]) in code.definitions:
        found |= code.sources(provider, rules.deciding("") | LOOPS)
    return behind(code, found | code.sources(block, LOOPS | {"provider"}))
