"""A resource type's metadata as text, as a reference page and as JSON data."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gitstate.report.style import paint
from gitstate.sdk import NO_DEFAULT, Field, ResourceType, TerraformType, Values

_Row = tuple[str, str, str, str]  # name, shape, traits, meaning
_WIDTH = 100


def type_record(kind: type[ResourceType]) -> dict[str, Any]:
    return {
        "name": kind.name,
        "description": kind.doc,
        "key": {name: _field_record(spec) for name, spec in kind.key.items()},
        "properties": {name: _field_record(spec) for name, spec in kind.properties.items()},
        "outputs": _outputs(kind),
        "permissions": {name: list(getattr(kind.permissions, name)) for name in ("read", "write", "scan")},
        "example": _example(kind),
        "notes": _notes(kind),
    }


def index_lines(kinds: Mapping[str, type[ResourceType]]) -> list[str]:
    width = max(map(len, kinds), default=0)
    lines = [f"{'TYPE':<{width}}  WHAT IT IS"]
    for name in sorted(kinds):
        sentence = kinds[name].doc.partition(". ")[0].removesuffix(".")
        about = textwrap.shorten(sentence, max(_WIDTH - width - 2, 20), placeholder=" ...")
        lines.append(f"{paint(f'{name:<{width}}', bold=True)}  {about}")
    return lines


def terraform_record(name: str, entry: TerraformType | None) -> dict[str, Any]:
    """There is no entry for a type that is found by its id alone, or has no object."""
    return {"name": name, "native": _native(entry)}


def terraform_lines(entries: Mapping[str, TerraformType | None]) -> list[str]:
    width = max(map(len, ["TERRAFORM TYPE", *entries]))
    lines = [f"{'TERRAFORM TYPE':<{width}}  NATIVE TYPE"]
    for name, entry in entries.items():
        part = f", as its `{entry.becomes}`" if entry and entry.part and entry.becomes and not entry.apart else ""
        lines.append(f"{paint(f'{name:<{width}}', bold=True)}  {_native(entry) or 'none'}{part}")
    return lines


def _native(entry: TerraformType | None) -> str | None:
    """The type with which config declares the same thing. A part is found through its parent even if there is none."""
    is_in_config = entry and entry.in_config and (entry.becomes or not entry.part)
    return (entry.apart or entry).native.name if entry and is_in_config else None


def type_lines(kind: type[ResourceType]) -> list[str]:
    def wrapped(text: str, indent: int) -> list[str]:
        return textwrap.wrap(text, _WIDTH, initial_indent=" " * indent, subsequent_indent=" " * indent)

    lines = [f"{paint(kind.name, bold=True)}: {kind.doc}"]
    for title, fields in _sections(kind):
        lines += ["", paint(title, bold=True)]
        for name, shape, traits, meaning in _rows(fields):
            lines += [f"  {paint(name, 'cyan')} ({'; '.join(filter(None, [shape, traits]))})", *wrapped(meaning, 6)]
    lines += ["", paint("Outputs", bold=True), *(f"  {paint(n, 'cyan')}: {doc}" for n, doc in _outputs(kind).items())]
    lines += ["", paint("Permissions", bold=True)]
    for title, names in _permissions(kind):
        lines += wrapped(f"{title}: {', '.join(names)}", 2)
    if kind.notes:
        lines += ["", paint("Notes", bold=True), textwrap.indent(_notes(kind), "  ")]
    return [*lines, "", paint("Example", bold=True), textwrap.indent(_example(kind), "  ")]


def type_page(kind: type[ResourceType]) -> str:
    lines = [f"# {kind.name}", "", kind.doc, "", "```yaml", _example(kind), "```"]
    for title, fields in _sections(kind):
        lines += ["", f"## {title}", "", _cells("name", "type", "notes", "meaning"), _cells(*["---"] * 4)]
        lines += [_cells(f"`{name}`", *rest) for name, *rest in _rows(fields)]
    lines += ["", "## Outputs", "", *(f"- `{name}`: {doc}" for name, doc in _outputs(kind).items())]
    lines += ["", "## Permissions", ""]
    for title, names in _permissions(kind):
        lines.append(f"- {title}: {', '.join(f'`{name}`' for name in names)}")
    return "\n".join([*lines, *(["", "## Notes", "", _notes(kind)] if kind.notes else []), ""])


def index_page(kinds: Mapping[str, type[ResourceType]]) -> str:
    rows = [_cells(f"[{n}]({n}.md)", ", ".join(f"`{k}`" for k in kinds[n].key), kinds[n].doc) for n in sorted(kinds)]
    intro = "These pages are generated from the types' metadata by `make docs`. `gitstate types NAME` prints the same."
    return "\n".join(
        ["# Resource types", "", intro, "", _cells("type", "key", "what it is"), _cells(*["---"] * 3), *rows, ""]
    )


def _sections(kind: type[ResourceType]) -> list[tuple[str, Mapping[str, Field]]]:
    return [("Key", kind.key), *([] if kind.lookup_only else [("Properties", kind.properties)])]


def _field_record(spec: Field) -> dict[str, Any]:
    record = {"description": spec.doc, "schema": spec.schema, "required": spec.required}
    record["forces_replace"] = spec.immutable if isinstance(spec.immutable, bool) else "sometimes"
    record |= {"sensitive": spec.sensitive, "sent_with": spec.sent_with, "create_only": spec.create_only}
    return record if spec.default is NO_DEFAULT else record | {"default": spec.default}


def _rows(fields: Mapping[str, Field]) -> Iterator[_Row]:
    listed: dict[str, str] = {}
    for name, spec in fields.items():
        traits = {
            "required": spec.required,
            "forces replacement": spec.immutable is True,
            "some changes force replacement": callable(spec.immutable),
            "sensitive": spec.sensitive,
            f"write-only, sent when `{spec.sent_with}` or its source changes": spec.sent_with,
            "at creation only": spec.create_only and not spec.generates,
            "at creation, and when its `version` is raised": spec.generates,
        }
        default = [] if spec.default in (NO_DEFAULT, None, {}, []) else [f"default `{json.dumps(spec.default)}`"]
        yield name, _shape(spec.schema), ", ".join([*(trait for trait, on in traits.items() if on), *default]), spec.doc
        yield from _nested(name, spec.schema, listed)


def _nested(path: str, schema: Values, listed: dict[str, str]) -> Iterator[_Row]:
    """`listed` has the path of each schema so far, so that a record which comes again is only pointed to."""
    if isinstance(schema.get("items"), dict):
        yield from _nested(f"{path}[]", schema["items"], listed)
    if isinstance(schema.get("additionalProperties"), dict):
        yield from _nested(f"{path}.NAME", schema["additionalProperties"], listed)
    for name, inner in schema.get("properties", {}).items():
        required = "required" if name in schema.get("required", ()) else ""
        here = f"{path}.{name}"
        has_members = bool(inner.get("properties") or inner.get("items", {}).get("properties"))
        if has_members and (first := listed.setdefault(name + json.dumps(inner), here)) != here:
            yield here, _shape(inner), required, f"As `{first}`."
            continue
        yield here, _shape(inner), required, inner.get("description", "")
        yield from _nested(here, inner, listed)


def _shape(schema: Values) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(f"`{value}`" for value in schema["enum"])
    words = {"string": "text", "object": "mapping", "array": "list"}
    types = schema.get("type", "anything")
    shape = " or ".join(words.get(name, name) for name in ([types] if isinstance(types, str) else types))
    if shape == "list" and isinstance(schema.get("items"), dict):
        return f"list, each {_shape(schema['items'])}"
    return f"{shape}, {schema['minimum']} to {schema['maximum']}" if {"minimum", "maximum"} <= schema.keys() else shape


def _permissions(kind: type[ResourceType]) -> Iterator[tuple[str, Iterable[str]]]:
    yield "To plan", kind.permissions.read
    if not kind.lookup_only:
        yield "To apply, also", kind.permissions.write
    if kind.permissions.scan:
        yield "To scan, beyond planning", kind.permissions.scan


def _outputs(kind: type[ResourceType]) -> dict[str, str]:
    return {"id": "The object's id."} | {name: output.doc for name, output in kind.outputs.items()}


def _example(kind: type[ResourceType]) -> str:
    return "resources:\n" + textwrap.indent(textwrap.dedent(kind.example).strip(), "  ")


def _notes(kind: type[ResourceType]) -> str:
    return textwrap.dedent(kind.notes).strip()


def _cells(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"
