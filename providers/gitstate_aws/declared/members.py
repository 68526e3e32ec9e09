"""A declaration's key attributes, properties and outputs, each with its place in the API."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from gitstate.sdk import NO_DEFAULT, Field, Output, Values
from gitstate_aws.declared import paths
from gitstate_aws.declared.extract import Extract
from gitstate_aws.declared.shapes import Scalar, Shape
from gitstate_aws.fields import TEXT


@dataclass(frozen=True)
class Member(Field):
    """A field that the engine reads and writes. A plain `Field` beside it is left to the type's own methods."""

    path: str = ""
    """Where requests have it."""

    read: str | None = None
    """Where the object's document has it, if not at `path`. Empty text says that no read shows it."""

    shape: Shape = field(default_factory=lambda: Scalar(TEXT))
    is_extracted: bool = True
    pattern: str = ""
    ordered: bool = False

    single: bool = False
    """The API has a list of at most one, and config has the item."""

    picks: Mapping[str, str] = field(default_factory=dict)
    """Makes it a record of just these members, each with its path below `path`."""

    exact: bool = False
    """A member of a record that config leaves out must be absent, since the API fills in none."""

    spell: Callable[[Any], Any] | None = None
    """Gives what is sent, where `normalize` only gives what is compared."""

    blank: Any = None
    """The API's word for "none", if it is not empty text, an empty list or an empty mapping."""

    always: bool = False
    """Its default is not the API's, so a create sends it too."""

    parent: str = ""
    """The type of the object that it names, followed by `.arn` or another attribute if it doesn't hold the id."""

    tag: str = ""
    """AWS doesn't store it, so this tag does."""

    @property
    def parent_type(self) -> str:
        return ".".join(self.parent.split(".")[:2])

    @property
    def is_read(self) -> bool:
        return self.read != "" and not (self.create_only or self.sent_with or self.tag)

    def found_in(self, document: Values) -> Any:
        found = paths.get(document, self.read or self.path)
        value = None if found is None or found == self.blank else self.shape.read(found)
        return self.or_default(None if value == [] and self.default is None else value)

    def or_default(self, value: Any) -> Any:
        return self.default if value is None and self.default is not NO_DEFAULT else value

    def to_api(self, value: Any, old: Any = None) -> Any:
        return self.shape.write(self.spell(value) if self.spell and value is not None else value, old)

    def completed(self, name: str, extract: Extract) -> Member:
        return self.shaped(extract.shape(name, self.ordered, self.single) if self.is_extracted else self.shape)

    def shaped(self, shape: Shape) -> Member:
        schema = self.schema or {**shape.describe(), **({"pattern": self.pattern} if self.pattern else {})}
        if "minLength" in schema and self.default == "":
            schema = {word: value for word, value in schema.items() if word != "minLength"}
        is_plain = isinstance(shape, Scalar) and shape.spell is Scalar(TEXT).spell
        normalize = self.normalize or self.spell or (None if is_plain else shape.normalize)
        if isinstance(self.blank, dict) and normalize == shape.normalize:
            normalize = partial(_unless_hollow, shape)
        if shape.has_records and not (self.exact or self.satisfies or self.normalize):
            return replace(self, shape=shape, schema=schema, normalize=normalize, satisfies=shape.covers, fills_in=True)
        return replace(self, shape=shape, schema=schema, normalize=normalize)


def _unless_hollow(shape: Shape, value: Any) -> Any:
    """Where an empty record is the API's word for "none", one that config declares reads back as absent."""
    value = shape.normalize(value)
    return None if all(item in ({}, []) for item in value.values()) else value


def member(path: str, doc: str, *, schema: Values | None = None, shape: Shape | None = None, **options: Any) -> Member:
    """With no `shape` it has the model's. `options` are those of `Member` and `Field`."""
    if shape:
        options |= {"shape": shape, "is_extracted": False}
    return Member(schema or {}, doc, path=path, **options)


def keyed(path: str, doc: str, **options: Any) -> Member:
    """A key attribute. It is required unless it has a default, and a parent's replace spreads to the object."""
    return member(path, doc, **{"required": "default" not in options, "within": "parent" in options, **options})


def in_tag(tag: str, schema: Values, doc: str, **options: Any) -> Member:
    return member("", doc, shape=Scalar(schema), tag=tag, **options)


def members_of(fields: Mapping[str, Field]) -> dict[str, Member]:
    return {name: spec for name, spec in fields.items() if isinstance(spec, Member)}


class Document:
    """For a type that is written by hand: those of its properties that are members of one document."""

    def __init__(self, **members: Member) -> None:
        """Each has a `shape`, and is compared whole."""
        self.fields = {name: replace(spec, exact=True).shaped(spec.shape) for name, spec in members.items()}

    def properties(self, document: Values) -> dict[str, Any]:
        return {name: spec.found_in(document) for name, spec in self.fields.items()}

    def changed(self, document: Values, changes: Values) -> dict[str, Any]:
        for name, spec in self.fields.items():
            if name in changes:
                document = paths.put(document, spec.path, spec.to_api(changes[name], paths.get(document, spec.path)))
        return dict(document)


@dataclass(frozen=True)
class Attribute(Output):
    source: str = ""
    """A place in the document, or else a template."""

    is_template: bool = False


def output(read: str, doc: str, **options: Any) -> Attribute:
    return Attribute(doc, source=read, **options)


def composed(template: str, doc: str, **options: Any) -> Attribute:
    """One that needs only the key is known before the object exists."""
    return Attribute(doc, source=template, is_template=True, **options)


def arn(source: str, doc: str = "Its ARN.", **options: Any) -> Attribute:
    """From a place in the document, or from a template such as `logs:log-group:{name}` or a whole ARN's."""
    if "{" not in source:
        return output(source, doc, identifies=True, **options)
    service, _, rest = source.partition(":")
    whole = source if service == "arn" else f"arn:{{partition}}:{service}:{{region}}:{{account}}:{rest}"
    return composed(whole, doc, identifies=True, **options)
