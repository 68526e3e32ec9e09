"""YAML as gitstate reads it: data that knows its lines, in which only JSON's spellings are typed."""

from __future__ import annotations

import json
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import yaml
from yaml.reader import Reader, ReaderError

from gitstate.config import limits
from gitstate.config.problems import Problem
from gitstate.config.values import parse_number
from gitstate.config.yaml import by_resource
from gitstate.diagnostics import Location

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {"true": True, "false": False, "null": None, "": None}
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
_PAIR = re.compile(r"(\\\\)|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_QUOTE = 'Quote the whole value, as in "shop-${{ environment }}": YAML gives `{`, `,` and `: ` meanings of its own.'


class LinedDict(dict[str, Any]):
    __slots__ = ("lines",)
    lines: dict[str, int]


class _Joined(LinedDict):
    """Resources that were parsed one by one. Within each, lines count from that of its name."""

    __slots__ = ()


class LinedList(list[Any]):
    __slots__ = ("lines",)
    lines: list[int]


@dataclass(slots=True)
class Node:
    """A part of a document, and where it is. Documents are cached, so nothing may change `value`."""

    value: Any
    file: str
    line: int
    commit: str | None
    offset: int = 0  # to add to the lines that `value` holds

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, self.commit)

    def __getitem__(self, name: str | int) -> Node:
        """A child. One that is not written is null, and has this node's place."""
        try:
            line = self.value.lines[name] + self.offset
            offset = line if type(self.value) is _Joined else self.offset
            return Node(self.value[name], self.file, line, self.commit, offset)
        except (LookupError, TypeError, AttributeError):
            return Node(None, self.file, self.line, self.commit)

    def at(self, path: Iterable[str | int]) -> Location:
        """The place of the last step of a path that is written out here."""
        node = self
        for name in path:
            node = node[name]
        return node.location


class _Malformed(Exception):
    def __init__(self, problem: Problem, line: int | None) -> None:
        self.problem = problem
        self.line = line


def parse(data: bytes, file: str, commit: str | None) -> tuple[Node, int]:
    """A file's document, and how many values it holds."""
    try:
        value, count = _parse(data)
    except _Malformed as malformed:
        malformed.problem.location = Location(file, malformed.line, commit)
        raise malformed.problem from None
    return Node(value, file, 1, commit), count


def decoded(data: bytes) -> str:
    """The text of a file that need not be YAML, or even be text."""
    return data.decode("utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig", "replace")


def parse_start(text: str) -> dict[str, Any]:
    """The top-level entries that are complete before the first error, if the text has one."""
    builder = _Builder()
    with suppress(Problem, yaml.YAMLError):
        builder.build(text)
    return builder.root if isinstance(builder.root, dict) else {}


@lru_cache(maxsize=256)
def _parse(data: bytes) -> tuple[Any, int]:
    try:
        text = Reader(data).prefix(len(data)).rstrip("\0").removeprefix("\ufeff")
    except ReaderError as cause:
        problem = Problem("encoding", f"This file is not UTF-8 or UTF-16 text: {cause.reason}.", "Save it as UTF-8.")
        raise _Malformed(problem, data.count(b"\n", 0, cause.position) + 1) from None
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := _CONFLICT.search(text)):
        problem = Problem("merge_conflict", "This file has merge-conflict markers.", "Finish the merge.")
        raise _Malformed(problem, text.count("\n", 0, marker.start()) + 1)
    builder = _Builder()
    try:
        joined = _with_pairs_joined(text)
        return _in_pieces(joined) or (builder.build(joined), builder.count)
    except Problem as problem:
        raise _Malformed(problem, builder.line) from None
    except yaml.MarkedYAMLError as cause:
        raise _explain(cause, text.split("\n")) from None


def _in_pieces(text: str) -> tuple[Any, int] | None:
    """The same as the whole text gives, or None. Whatever is wrong is left for the whole text to report."""
    if (cut := by_resource.cut(text)) is None:
        return None
    builder, resources = _Builder(), _Joined()
    resources.lines = {}
    try:
        _Builder().build(cut.opening)  # so that `resources:` is not inside quotes or brackets
        root = builder.build(cut.rest)
        if not isinstance(root, LinedDict) or root.lines.get("resources") != cut.line or root["resources"] is not None:
            return None
        count, line = builder.count, cut.opening.count("\n") + 1
        for piece in cut.pieces:
            if (parsed := _piece(piece)) is None or parsed.name in resources:
                return None
            resources[parsed.name], resources.lines[parsed.name] = parsed.value, line
            count, line = count + parsed.values, line + parsed.lines
    except (Problem, yaml.YAMLError):
        return None
    root["resources"] = resources
    return (root, count) if count <= limits.FILE_VALUES else None


class _Piece(NamedTuple):
    name: str
    value: Any
    values: int
    lines: int


@lru_cache(maxsize=2 * limits.INSTANCES)
def _piece(text: str) -> _Piece | None:
    """None unless it is one resource, with no anchor that another part of the file could use."""
    builder = _Builder(first_line=-1)
    found = builder.build(by_resource.HEADING + text)["resources"]
    if builder.has_anchors or not isinstance(found, LinedDict) or list(found.lines.values()) != [0]:
        return None
    ((name, value),) = found.items()
    return _Piece(name, value, builder.count - 3, text.count("\n"))  # less those of the heading


def _with_pairs_joined(text: str) -> str:
    """JSON escapes an emoji as two halves, which YAML refuses. Outside double quotes they are plain text, and stay."""

    def joined(pair: re.Match[str]) -> str:
        character = json.loads(f'"{pair[0]}"')
        return pair[1] or f"\\U{ord(character):08x}"

    readable = _PAIR.sub(lambda pair: pair[1] or r"\u0020\u0020", text) if "\\u" in text else text
    if readable == text:
        return text
    parts, done = [], 0
    for token in yaml.scan(readable, _LOADER):
        if getattr(token, "style", None) == '"':
            start, end = token.start_mark.index, token.end_mark.index
            parts += [text[done:start], _PAIR.sub(joined, text[start:end])]
            done = end
    return "".join([*parts, text[done:]])


def _explain(cause: yaml.MarkedYAMLError, lines: list[str]) -> _Malformed:
    index = min(cause.problem_mark.line if cause.problem_mark else 0, len(lines) - 1)
    if re.match(r"[ -]*\t", lines[index]):
        return _Malformed(Problem("yaml_tab", "This line is indented with a tab.", "Indent with spaces."), index + 1)
    for suspect in range(max(index - 1, 0), index + 1):
        if re.search(r"(?:^ *|[:-])\xa0", lines[suspect]):
            problem = Problem("yaml_syntax", "This line has a no-break space.", "Replace it with an ordinary space.")
            return _Malformed(problem, suspect + 1)
    if lines[index].startswith("```"):
        return _Malformed(Problem("yaml_syntax", "This line is a Markdown code fence.", "Remove it."), index + 1)
    if "nesting depth" in str(cause.problem):  # libyaml reads ahead, so it can reach its own limit first
        return _Malformed(limits.exceeded("The nesting of this file", limits.NESTING), index + 1)
    message = f"This is not valid YAML: {cause.problem}"
    if cause.context and cause.context_mark and cause.context_mark.line != index:
        message += f", {cause.context} that starts on line {cause.context_mark.line + 1}"
    remedy = _QUOTE if "${{" in lines[index] else "Check the indentation, quotes and brackets here and just above."
    return _Malformed(Problem("yaml_syntax", f"{message}.", remedy), index + 1)


@dataclass(slots=True)
class _Open:
    """A collection whose end has not been read."""

    value: Any
    anchor: str | None
    line: int
    count_before: int
    height: int = 0
    key: str | None = None
    merging: bool = False
    merged: Iterable[Any] = ()


class _Builder:
    """Builds from the parser's events, with no recursion, so limits hold before anything large or deep exists."""

    def __init__(self, first_line: int = 1) -> None:
        self.count = 0
        self.line = self._first_line = first_line
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # value, count, height
        self._open: list[_Open] = []

    @property
    def has_anchors(self) -> bool:
        return bool(self._anchors)

    @property
    def root(self) -> Any:
        """The first document, as far as it has been built."""
        documents, *unfinished = (each.value for each in self._open)
        return next(iter([*documents, *unfinished]), None)

    def build(self, text: str) -> Any:
        self._start(LinedList(), None)
        documents = self._open[0].value
        event: Any
        for event in yaml.parse(text, _LOADER):
            kind = type(event)
            self.line = event.start_mark.line + self._first_line
            if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self._end()
            elif kind is yaml.AliasEvent:
                self._alias(event.anchor)
            elif getattr(event, "tag", None):
                remedy = "Remove the tag, or quote the value if it is text."
                raise Problem("yaml_tag", f"YAML tags such as `{event.tag}` are not supported.", remedy)
            elif kind is yaml.ScalarEvent:
                self._scalar(event)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                self._start(LinedDict() if kind is yaml.MappingStartEvent else LinedList(), event.anchor)
            elif kind is yaml.DocumentStartEvent and documents:
                remedy = "Remove the `---`, or move what follows it to a file of its own and `include` that."
                raise Problem("yaml_documents", "A second YAML document starts here.", remedy)
        return self.root

    def _scalar(self, event: Any) -> None:
        value = text = event.value
        if not event.style:
            if text in _CONSTANTS:
                value = _CONSTANTS[text]
            elif text[0] in "-0123456789" and (number := parse_number(text)) is not None:
                value = number
        if event.anchor:
            self._anchors[event.anchor] = (value, 1, 0)
        top = self._open[-1]
        if top.key is None and type(top.value) is LinedDict:
            self._key(top, text)
            top.merging = text == "<<" and not event.style
        else:
            self._add(value, 1, 0)

    def _key(self, top: _Open, name: str) -> None:
        if name in top.value.lines:
            message = f"`{name}` is given twice, on lines {top.value.lines[name]} and {self.line}."
            raise Problem("duplicate_key", message, "Keep one of them, or rename the other.")
        self.count += 1
        top.key = name
        top.value.lines[name] = self.line

    def _alias(self, anchor: str) -> None:
        if anchor not in self._anchors:
            remedy = f"Define `&{anchor}` earlier in this file, or quote the value if it is text."
            raise Problem("yaml_alias", f"`*{anchor}` names no anchor that is complete at this point.", remedy)
        self._add(*self._anchors[anchor])

    def _start(self, value: Any, anchor: str | None) -> None:
        if len(self._open) > limits.NESTING:
            raise limits.exceeded("The nesting of this file", limits.NESTING)
        value.lines = {} if type(value) is LinedDict else []
        self._anchors.pop(anchor or "", None)
        self._open.append(_Open(value, anchor, self.line, self.count))

    def _end(self) -> None:
        done = self._open.pop()
        for source in done.merged:
            for name in source:
                if name not in done.value:
                    done.value[name], done.value.lines[name] = source[name], source.lines[name]
        if done.anchor:
            self._anchors[done.anchor] = (done.value, self.count - done.count_before + 1, done.height + 1)
        self.line = done.line
        self._add(done.value, 1, done.height + 1)

    def _add(self, value: Any, count: int, height: int) -> None:
        top = self._open[-1]
        self.count += count
        if self.count > limits.FILE_VALUES:
            raise limits.exceeded("The number of values in this file, with aliases expanded,", limits.FILE_VALUES)
        if height > top.height:
            top.height = height
            if len(self._open) - 1 + height > limits.NESTING:
                raise limits.exceeded("The nesting of this file, with aliases expanded,", limits.NESTING)
        if type(top.value) is LinedList:
            top.value.append(value)
            top.value.lines.append(self.line)
        elif top.key is None:
            remedy = "An expression starts with `${{`. Quote a value that starts with `{{`."
            raise Problem("yaml_syntax", "A mapping's key must be written as text.", remedy)
        elif top.merging:
            top.merged = value if isinstance(value, list) else [value]
            if not all(isinstance(source, dict) for source in top.merged):
                raise Problem("yaml_syntax", "`<<` takes a mapping or a list of mappings.", "Write `<<: *anchor`.")
        else:
            top.value[top.key] = value
        top.key = None
