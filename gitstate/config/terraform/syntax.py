"""Blocks and expressions, as far as gitstate looks into them. Only Terraform says what an expression comes to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

SPLAT = "*"

_ESCAPES = {point: f"\\u{point:04x}" for point in range(32)} | str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n"})


class Malformed(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class TooDeep(Malformed):
    def __init__(self, line: int, limit: int) -> None:
        self.line, self.limit = line, limit


@dataclass(frozen=True, eq=False, slots=True)
class Reference:
    """`a.b[0]["c"][*].d` has the steps `a`, `b`, `None`, `c`, `SPLAT` and `d`: an index is `None` unless it is text."""

    steps: tuple[str | None, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Call:
    function: str  # without its namespace
    arguments: tuple[Term | None, ...]


@dataclass(frozen=True, eq=False, slots=True)
class List:
    items: tuple[Term | None, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Template:
    """A string, a heredoc or the inside of a directive. One of `values` stands between each two of `texts`."""

    texts: tuple[str, ...]
    values: tuple[Term | None, ...] = ()
    is_quoted: bool = True

    @property
    def literal(self) -> str | None:
        return self.texts[0] if self.is_quoted and not self.values else None


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """Of a mapping, with a key that is written out."""

    key: str
    value: memoryview  # as written
    size: int  # how many of the terms before it are in its value


Term = Reference | Call | List | Template | Entry  # inside another term, `None` is any other expression, such as a sum
T = TypeVar("T", bound=Term)


@dataclass(frozen=True, eq=False, slots=True)
class Expression:
    text: str  # without comments, and with single spaces
    terms: tuple[Term, ...]  # at any depth, each after those inside it

    def all(self, kind: type[T]) -> list[T]:
        return [term for term in self.terms if isinstance(term, kind)]

    def reads(self, *steps: str) -> list[Reference]:
        return [each for each in self.all(Reference) if each.steps[: len(steps)] == steps]

    @property
    def literal(self) -> str | None:
        """Its value, if it is only a string."""
        match self.terms:
            case [Template() as only] if self.text[0] == self.text[-1] == '"':
                return only.literal
        return None

    def entries(self, key: str) -> Iterator[Expression]:
        """The values that its mappings give a key, other than those inside such a value."""
        end = len(self.terms)
        while (end := end - 1) >= 0:
            if isinstance(entry := self.terms[end], Entry) and entry.key == key:
                yield Expression(decoded(entry.value), self.terms[end - entry.size : end])
                end -= entry.size


@dataclass(frozen=True)
class Block:
    kind: str
    labels: tuple[str, ...] = ()
    expressions: Mapping[str, Expression] = field(default_factory=dict)  # by argument
    blocks: tuple[Block, ...] = ()
    line: int = 1
    span: tuple[int, int] = (0, 0)  # in bytes; for JSON, of its body and in characters

    @cached_property
    def arguments(self) -> Mapping[str, str]:
        return {name: expression.text for name, expression in self.expressions.items()}

    def nested(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def literal(self, name: str) -> str | None:
        return self.expressions[name].literal if name in self.expressions else None

    def lifecycle(self, name: str) -> str | None:
        return next((block.arguments.get(name) for block in self.nested("lifecycle")), None)

    @property
    def name(self) -> str:
        """Of the attribute that a nested block sets."""
        return self.labels[0] if self.kind == "dynamic" and self.labels else self.kind

    @property
    def written(self) -> set[str]:
        """The attributes that it sets."""
        return {*self.expressions, *(block.name for block in self.blocks)}

    def provisions(self, when: str) -> bool:
        """Whether it has a provisioner for `create`, or for `destroy`."""
        return any(each.arguments.get("when", "create").strip('"') == when for each in self.nested("provisioner"))

    @property
    def is_secret(self) -> bool:
        """For a variable: whether Terraform keeps its value out of what it prints."""
        return "true" in (self.arguments.get(flag) for flag in ("sensitive", "ephemeral"))

    @property
    def providers(self) -> list[str]:
        """The `provider` blocks that it names, such as `aws.west`."""
        chosen = (self.expressions[name] for name in ("provider", "providers") if name in self.expressions)
        references = (each for expression in chosen for each in expression.all(Reference))
        return [".".join(filter(None, each.steps[:2])) for each in references if each.steps[0] != "each"]

    def walk(self, names: frozenset[str] | None = None) -> Iterator[tuple[str, Expression]]:
        """Its arguments and those of its nested blocks: all, or those that set some attributes."""
        yield from (each for each in self.expressions.items() if not names or each[0] in names)
        for block in self.blocks:
            if not names or block.name in names:
                yield from block.walk()

    def texts(self, names: frozenset[str] | None = None) -> Iterator[str]:
        """All that it says, or says about some attributes, whatever the order of its arguments."""
        yield from (f"{name} = {text}" for name, text in sorted(self.arguments.items()) if not names or name in names)
        for block in self.blocks:
            if not names or block.name in names:
                yield from (" ".join([block.kind, *block.labels, "{"]), *block.texts(), "}")

    def overridden(self, other: Block) -> Block:
        """As an override file changes it: arguments one by one, and nested blocks by kind."""
        blocks = [block for block in self.blocks if all(block.name != new.name for new in other.blocks)]
        for new in other.blocks:
            old = self.nested("lifecycle") if new.kind == "lifecycle" else []
            blocks.append(old[0].overridden(new) if old else new)
        return replace(self, expressions={**self.expressions, **other.expressions}, blocks=tuple(blocks))


def quoted(text: str) -> str:
    """A string that is only this text."""
    return f'"{escaped(text).replace("${", "$${").replace("%{", "%%{")}"'


def escaped(text: str) -> str:
    """For between the quotes of a template."""
    return text.translate(_ESCAPES)


def decoded(data: bytes | memoryview) -> str:
    return str(data, "utf-8", "surrogateescape")
