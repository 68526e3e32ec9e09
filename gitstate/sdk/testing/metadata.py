"""What can be said against a type, and against its case, without a server."""

from __future__ import annotations

import json
from collections.abc import Iterator
from importlib.metadata import entry_points

import yaml
from jsonschema import Draft202012Validator

from gitstate.sdk import NO_DEFAULT, Field, Marking, Provider, ResourceType, Values
from gitstate.sdk.testing.case import Case

_SCHEMAS = Draft202012Validator(Draft202012Validator.META_SCHEMA)


def implements(kind: type[ResourceType], method: str) -> bool:
    return getattr(kind, method) is not getattr(ResourceType, method)


def example_of(kind: type[ResourceType]) -> Values:
    """With every scalar as text, which gitstate then types by its schema."""
    example: Values = yaml.load(kind.example, yaml.BaseLoader)
    return example


def faults(provider: type[Provider], kind: type[ResourceType], case: Case) -> Iterator[str]:
    if missing := [name for name in ("doc", "example", "key") if getattr(kind, name, "") == ""]:
        yield from (f"It has no `{name}`." for name in missing)
        return
    yield from _of_provider(provider, kind)
    yield from _of_type(kind)
    yield from _of_references(kind)
    for name, spec in [*kind.key.items(), *kind.properties.items()]:
        yield from (f"`{name}`: {fault}" for fault in _of_field(kind, spec))
    yield from _of_case(kind, case)


def _of_provider(provider: type[Provider], kind: type[ResourceType]) -> Iterator[str]:
    if provider not in [entry.load() for entry in entry_points(group="gitstate.providers", name=provider.name)]:
        yield f"No `gitstate.providers` entry point called `{provider.name}` names its provider. Install the package."
    if kind not in provider.types:
        yield "It is not in its provider's `types`."
    if not kind.name.startswith(f"{provider.name}."):
        yield f"Its name must start with `{provider.name}.`, by which config finds its provider."
    for name in set(provider.endpoints) - provider.settings.keys():
        yield f"The provider's `endpoints` has `{name}`, which is no setting."


def _of_type(kind: type[ResourceType]) -> Iterator[str]:
    example = example_of(kind)
    resources = example.values() if isinstance(example, dict) else ()
    if not any(isinstance(each, dict) and each.get("type") == kind.name for each in resources):
        yield "Its `example` must map addresses to resources, with one of this type."
    needed = {
        "mark": (kind.marking is not Marking.NEVER, "to release and adopt an object"),
        "is_blank": (kind.marking is Marking.AFTER_CREATE, "to finish a create that was cut short"),
        "predict": (any(output.from_key for output in kind.outputs.values()), "for its outputs that are `from_key`"),
    }
    for method, (is_needed, purpose) in needed.items():
        if is_needed and not implements(kind, method):
            yield f"It needs `{method}` {purpose}."
    for name, spec in kind.key.items():
        if name in list(kind.properties) and not spec.entries:
            yield f"`{name}` is both in the key and a property."
    for name, output in kind.outputs.items():
        yield from (
            f"`{name}` changes with `{n}`, which is no property."
            for n in output.changes_with
            if n not in kind.properties
        )


def _of_references(kind: type[ResourceType]) -> Iterator[str]:
    for name, output in kind.outputs.items():
        if output.identifies and output.holds:
            yield f"`{name}` can't both identify this object and hold another."
    for list_name, names in (("for_keys", kind.for_keys), ("for_endpoints", kind.for_endpoints)):
        for name in names or ():
            spec = kind.properties.get(name)
            if spec is None and name not in kind.outputs:
                yield f"`{list_name}` has `{name}`, which is no output or property."
            elif spec and (spec.sensitive or spec.sent_with or spec.create_only):
                yield f"`{list_name}` has `{name}`, which is secret or never read."


def _of_field(kind: type[ResourceType], spec: Field) -> Iterator[str]:
    if not spec.doc:
        yield "it has no `doc`."
    if spec.sent_with and spec.sent_with not in kind.properties:
        yield f"it is sent with `{spec.sent_with}`, which is no property."
    if '"$ref":' in json.dumps(spec.schema):
        yield "its schema has a `$ref`. Write that part out."
    elif error := next(_SCHEMAS.iter_errors(spec.schema), None):
        yield f"its schema is not JSON Schema: {error.message}."
    elif spec.default not in (NO_DEFAULT, None):
        for error in Draft202012Validator(spec.schema).iter_errors(spec.default):
            yield f"its default doesn't fit its schema: {error.message}."


def _of_case(kind: type[ResourceType], case: Case) -> Iterator[str]:
    stepped = {name for step in case.steps for name in step.set}
    created = {name for variant in case.variants for name in variant.properties}
    covered = {*stepped, *created, *case.apart, *filter(None, [case.labels])}
    for name in covered:
        if name not in kind.properties:
            yield f"The case names `{name}`, which is no property."
    for name, spec in kind.properties.items():
        if name not in covered:
            yield f"The case never sets `{name}`. Give it a step, or list it under `apart`."
        elif name in created - stepped - set(case.exclusive) and not (spec.create_only or spec.immutable):
            yield f"`{name}` can change, but only a variant sets it. Give it a step, or list it under `exclusive`."
