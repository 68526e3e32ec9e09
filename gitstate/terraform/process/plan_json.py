"""What `show -json` says about a plan."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gitstate.config import leaves
from gitstate.diagnostics import Diagnostic
from gitstate.sdk import UNKNOWN, TerraformProvider, Values
from gitstate.terraform.process.probes import OUTPUTS, Probes

_KEYS = re.compile(r'\[(?:"(?:\\.|[^"\\])*"|(?:\[[^\]]*\]|[^\[\]])*)\]')  # an `import` may have `[each.value["a"]]`


def block_of(address: str) -> str:
    """An address without its keys."""
    return _KEYS.sub("", address)


@dataclass(frozen=True, eq=False)
class Instance:
    """One instance of a resource, with its change."""

    address: str
    module: str  # the instance of its module; "" for the root
    type: str
    name: str
    index: int | str | None
    source: str  # of its provider
    provider: str  # the block, such as `aws.west` or `module.a:aws`
    schema_version: int
    actions: tuple[str, ...] = ("create",)
    before: Values | None = None
    after: Values | None = None  # may hold UNKNOWN
    sensitive: Values | None = None  # `True` at each path that is, before or after
    record: Values | None = None  # its entry in `resource_changes`

    @property
    def block(self) -> str:
        return block_of(self.address)

    @property
    def resource(self) -> str:
        """Its address without its own key, which as a target covers its block in one instance of its module."""
        return ".".join(filter(None, [self.module, self.type, self.name]))

    @property
    def place(self) -> tuple[object, ...]:
        """Its address, in the parts that a state file has."""
        return self.module, self.type, self.name, self.index

    @property
    def previous_address(self) -> str:
        """Where the state had it."""
        return str((self.record or {}).get("previous_address", self.address))

    @property
    def attributes(self) -> dict[str, Any]:
        """Without what is null or unknown."""
        return dict(known(self.after or {}))

    @property
    def secret_names(self) -> set[str]:
        return set(self.sensitive or ())

    def secrets(self) -> Iterator[Any]:
        for values in (self.before, self.after):
            yield from _marked(values, self.sensitive)


class ShownPlan:
    """With an error, it holds only what Terraform got to."""

    def __init__(
        self,
        document: Values,
        diagnostics: Sequence[Diagnostic],
        tables: Mapping[str, TerraformProvider],
        probes: Probes | None = None,
    ) -> None:
        self.diagnostics = diagnostics
        self.errors = [each for each in diagnostics if each.severity == "error"]
        configuration = document.get("configuration", {})
        configured = dict(_configured(configuration.get("root_module", {}), ""))
        changes = {each["address"]: each for each in document.get("resource_changes", ()) if each["mode"] == "managed"}
        inputs = {each: _input(changes.pop(each)) for each in list(changes) if probes and probes.is_probe(each)}
        self.providers: Values = probes.read(inputs) if probes else {}
        self.outputs = _input(asked := changes.pop(OUTPUTS, {}))  # those that were asked for, by name
        self.output_marks = dig(asked, "change.after_sensitive.input")  # `True` at each path that is sensitive
        outputs = document.get("output_changes", {}).items()
        self.unknown_outputs = {name for name, change in outputs if True in leaves(change.get("after_unknown"))}
        self.instances = {a: _instance(each, configured.get(block_of(a), {}), probes) for a, each in changes.items()}
        state = document.get("prior_state", {}).get("values", {}).get("root_module", {})
        self.data = [each for each in resources_in(state) if each["mode"] == "data"]
        self.postponed = [  # the data sources that only the apply can read
            {**each, "values": _with_unknowns(each["change"].get("after"), each["change"].get("after_unknown")) or {}}
            for each in document.get("resource_changes", ())
            if each["mode"] == "data"
        ]
        variables = configuration.get("root_module", {}).get("variables", {})
        given = document.get("variables", {})
        self.secrets = [each.get("value") for name, each in given.items() if variables.get(name, {}).get("sensitive")]
        # A parameter's value is always sensitive, and is often just an id or a word that plans show anyway.
        identifiers = (text for instance in self.instances.values() for text in _identifiers(instance, tables))
        public = " ".join([*self.instances, *identifiers])
        found = (leaf for instance in self.instances.values() for leaf in leaves(list(instance.secrets())))
        self.secrets += [leaf for leaf in found if str(leaf) not in public]


def resources_in(module: Values) -> Iterator[Values]:
    yield from module.get("resources", ())
    for child in module.get("child_modules", ()):
        yield from resources_in(child)


def dig(value: Any, path: str) -> Any:
    """A dotted attribute. Inside what is unknown, all is."""
    for name in path.split("."):
        if isinstance(value, list):
            value = value[int(name)] if name.isdigit() and int(name) < len(value) else None
        elif value is not UNKNOWN:
            value = value.get(name) if isinstance(value, dict) else None
    return value


def known(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: known(item) for name, item in value.items() if item is not None and item is not UNKNOWN}
    if isinstance(value, list):
        return [known(item) for item in value if item is not None and item is not UNKNOWN]
    return value


def _input(record: Values) -> Any:
    change = record.get("change", {})
    return (_with_unknowns(change.get("after"), change.get("after_unknown")) or {}).get("input")


def _instance(record: Values, configured: Values, probes: Probes | None) -> Instance:
    change = record["change"]
    return Instance(
        record["address"],
        record.get("module_address", ""),
        record["type"],
        record["name"],
        record.get("index"),
        record["provider_name"],
        (probes and probes.provider_at(record["address"])) or configured.get("provider_config_key", ""),
        configured.get("schema_version", 0),
        tuple(change["actions"]),
        change.get("before"),
        _with_unknowns(change.get("after"), change.get("after_unknown")),
        _either(change.get("before_sensitive"), change.get("after_sensitive")),
        record,
    )


def _identifiers(instance: Instance, tables: Mapping[str, TerraformProvider]) -> Iterator[str]:
    table = tables.get(instance.source.rpartition("/")[2])
    for side in (instance.before, instance.after):
        yield from (str((side or {}).get(name)) for name in (table or TerraformProvider).identifiers)


def _configured(module: Values, prefix: str) -> Iterator[tuple[str, Values]]:
    yield from ((prefix + each["address"], each) for each in module.get("resources", ()))
    for name, call in module.get("module_calls", {}).items():
        yield from _configured(call.get("module", {}), f"{prefix}module.{name}.")


def _with_unknowns(value: Any, unknown: Any) -> Any:
    if unknown is True:
        return UNKNOWN
    if isinstance(value, dict) and isinstance(unknown, dict):
        return {name: _with_unknowns(value.get(name), unknown.get(name)) for name in sorted({*value, *unknown})}
    if isinstance(value, list) and isinstance(unknown, list) and len(value) == len(unknown):
        return list(map(_with_unknowns, value, unknown))
    return value


def _either(before: Any, after: Any) -> Values:
    sides = [side if isinstance(side, dict) else {} for side in (before, after)]
    return {name: marks for side in sides for name, marks in side.items() if True in leaves(marks)}


def _marked(value: Any, marks: Any) -> Iterator[Any]:
    if marks is True:
        yield known(value)
    elif isinstance(marks, dict) and isinstance(value, dict):
        for name in marks:
            yield from _marked(value.get(name), marks[name])
    elif isinstance(marks, list) and isinstance(value, list):
        for pair in zip(value, marks, strict=False):
            yield from _marked(*pair)
