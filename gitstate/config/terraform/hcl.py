"""The blocks of an HCL file, with each expression as text. Only Terraform says what an expression means."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

_COMMENT = r"(?:#|//)[^\n]*|/\*.*?\*/"
_BLANK = re.compile(rf"(?:[\s\ufeff]+|{_COMMENT})*+", re.DOTALL)
_NAME = re.compile(r'[^\W\d][\w-]*|"[^"\n]*"')
_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|<<-?(?P<heredoc>[\w-]+)\r?\n|[\w.]+|[ \t\r]+|.", re.DOTALL)
_TEXT = re.compile(r'(?:\\.|\$\$\{|%%\{|[$%](?!\{)|[^"\\$%\n])*+')
_LITERAL = re.compile(r'"([^"\\$%]*)"')


class Malformed(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


@dataclass(frozen=True)
class Block:
    kind: str
    labels: tuple[str, ...] = ()
    arguments: Mapping[str, str] = field(default_factory=dict)  # without comments, and with single spaces
    blocks: tuple[Block, ...] = ()
    line: int = 1
    span: tuple[int, int] = (0, 0)

    def nested(self, kind: str) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def literal(self, name: str) -> str | None:
        found = _LITERAL.fullmatch(self.arguments.get(name, ""))
        return found[1] if found else None

    def lifecycle(self, name: str) -> str | None:
        return next((block.arguments.get(name) for block in self.nested("lifecycle")), None)

    @property
    def name(self) -> str:
        """Of the attribute that a nested block sets."""
        return self.labels[0] if self.kind == "dynamic" and self.labels else self.kind

    @property
    def written(self) -> set[str]:
        """The attributes that it sets."""
        return {*self.arguments, *(block.name for block in self.blocks)}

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
        return replace(self, arguments={**self.arguments, **other.arguments}, blocks=tuple(blocks))


@lru_cache(maxsize=1024)
def parse(text: str) -> Block:
    """A file, as a block with no kind."""
    scanner = _Scanner(text)
    try:
        file = scanner.body(Block(""), 0)
    except RecursionError:
        raise scanner.malformed() from None
    if scanner.position < len(text):
        raise scanner.malformed()
    return file


def entries(expression: str, key: str) -> Iterator[str]:
    """The values that the mappings written in an expression give a key."""
    for found in re.finditer(rf'(?<![\w.:-])"?{re.escape(key)}"? *[=:](?!=)', expression):
        with suppress(Malformed):  # it was text in a string
            yield _Scanner(expression[found.end() :]).expression("\n,})]")


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text, self.position = text, 0

    def malformed(self) -> Malformed:
        return Malformed(self._line(self.position))

    def body(self, block: Block, start: int) -> Block:
        arguments, blocks = {}, []
        while self._next() not in ("", "}"):
            first, words = self.position, list[str]()
            while not words or self._next() not in ("=", "{"):
                words.append(self._take(_NAME)[0].strip('"'))
            self.position += 1
            if self._text[self.position - 1] == "=":
                arguments[words[0]] = self.expression("\n}").strip()
                continue
            blocks.append(self.body(Block(words[0], tuple(words[1:]), line=self._line(first)), first))
            self._close("}")
        return replace(block, arguments=arguments, blocks=tuple(blocks), span=(start, self.position + 1))

    def expression(self, ends: str) -> str:
        parts = [""]
        while self.position < len(self._text) and self._text[self.position] not in ends:
            start, token = self.position, self._take(_TOKEN)
            if token["comment"] or token[0][0] in " \t\r":
                parts += [] if parts[-1] == " " else [" "]
            elif token[0] in "([{":
                closing = ")]}"["([{".index(token[0])]
                parts += [token[0], self.expression(closing), self._close(closing)]
            elif token[0] in ")]}":
                raise self.malformed()
            else:
                if token[0] == '"':
                    self._template()
                elif token["heredoc"]:
                    self._take(re.compile(rf"(?:.*\n)*?[ \t]*{token['heredoc']}[ \t]*(?=\r?\n|\Z)"))
                parts.append(self._text[start : self.position])
        return "".join(parts)

    def _template(self) -> None:
        while self._take(_TEXT) and self._text.startswith(("${", "%{"), self.position):
            self.position += 2
            self.expression("}")
            self._close("}")
        self._close('"')

    def _next(self) -> str:
        self._take(_BLANK)
        return self._text[self.position : self.position + 1]

    def _close(self, sign: str) -> str:
        if not self._text.startswith(sign, self.position):
            raise self.malformed()
        self.position += 1
        return sign

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self._text, self.position)):
            raise self.malformed()
        self.position = found.end()
        return found

    def _line(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1
