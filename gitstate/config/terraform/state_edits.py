"""Code in which variables take the place of a `terraform_remote_state` block, one for each output that is read.

From there on, nothing tells such an output from a value under `terraform.variables`. Lines keep their numbers.
"""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

from tree_sitter import Node

from gitstate.config.problems import Problem
from gitstate.config.terraform import hcl, json_document
from gitstate.config.terraform.code import Code, Definition
from gitstate.config.terraform.edits import edited
from gitstate.config.terraform.modules import Module
from gitstate.config.terraform.state_blocks import REMOTE_STATE
from gitstate.config.terraform.syntax import decoded, quoted
from gitstate.config.terraform.terms import line_of, unquoted
from gitstate.diagnostics import Location
from gitstate.history.files import Files

_FILE = "gitstate_remote_states"
_NAME = re.compile(r"[^\W\d][\w-]*")
_ONLY_TEXT = (("variable", "default"), ("variable", "description"), ("output", "description"))
_STEPS = ("get_attr", "index", "splat", "comment")
_LITERAL_INDEX = re.compile(r'\[\s*"([^"\\$%]*)"\s*\]')
_KEPT = ("count", "for_each", "defaults")  # the arguments that still mean something

Steps = tuple[str | None, ...]
_Heads = Mapping[Steps, tuple[str, Steps]]  # how a reference may start, with its block and the steps that this implies


@dataclass(frozen=True)
class Source:
    """The project that a block, or one instance of it, reads."""

    project: str
    outputs: Collection[str]
    sets: Collection[str]  # those of them that are plainly sets, which data can't tell from lists


@dataclass(frozen=True)
class Wanted:
    """An output that the code reads."""

    block: str
    project: str
    output: str


@dataclass(frozen=True)
class _Reference:
    steps: Steps
    start: int
    ends: tuple[int, ...]  # of each step
    line: int
    whole_of: str  # the argument of a top-level block that it is all of, if any
    in_argument: str  # the argument of a top-level block that it is in, if any
    is_tried: bool


class StateEdits:
    """`links` has each block that is replaced, with its sources by the keys of its `for_each`, or under None."""

    def __init__(self, code: Code, files: Files, links: Mapping[str, Mapping[str | None, Source]]) -> None:
        self.wanted: dict[str, Wanted] = {}  # by the root module's variables
        self.missing: list[tuple[Wanted, Location]] = []  # the outputs that are read, and don't exist
        self._code, self._links = code, links
        self._sources: dict[str, dict[str, bytes]] = defaultdict(dict)  # by module's prefix, then by path
        for module in code.modules:
            if blocks := [name for name in links if code.definitions[name].module is module]:
                self._edit(module, blocks, files)

    def files(self, hidden: Collection[str]) -> dict[str, bytes]:
        """Those that are changed or added. `hidden` are the root module's variables that get a secret."""
        by_folder: dict[str, dict[str, bytes]] = {}
        for module in self._code.modules:
            changed, folder = self._with_variables(module, hidden), _folder_of(module)
            if by_folder.setdefault(folder, changed) != changed:
                message = f"The calls of the module in {folder} read different states, and only some are projects'."
                remedy = f"Move its `{REMOTE_STATE}` blocks to the root module, and pass their values in."
                raise Problem("remote_state", message, remedy, self._code.location(module.call or ""))
        return {path: source for each in by_folder.values() for path, source in each.items()}

    def _with_variables(self, module: Module, hidden: Collection[str]) -> dict[str, bytes]:
        declared, passed = [], defaultdict[str, list[str]](list)
        for variable, wanted in self.wanted.items():
            if wanted.block.startswith(module.prefix):
                name, is_hidden = self._variable(wanted, module.prefix), json.dumps(variable in hidden)
                declared.append(f'variable "{name}" {{\ndefault = null\nsensitive = {is_hidden}\n}}\n')
                kind, call, *_ = wanted.block.removeprefix(module.prefix).split(".")
                if kind == "module":
                    passed[call].append(f"{self._variable(wanted, f'{module.prefix}module.{call}.')} = var.{name}\n")
        calls = [f'module "{call}" {{\n{"".join(lines)}}}\n' for call, lines in passed.items()]
        added = {f"{_FILE}_variables.tf": "".join(declared), f"{_FILE}_override.tf": "".join(calls)}
        folder = _folder_of(module)
        return self._sources[module.prefix] | {posixpath.join(folder, n): t.encode() for n, t in added.items() if t}

    def _variable(self, wanted: Wanted, prefix: str) -> str:
        """Its name in a module doesn't depend on the call, since all the calls share the files."""
        keys = [key for key, source in self._links[wanted.block].items() if source.project == wanted.project]
        address = wanted.block.removeprefix(prefix)
        digest = hashlib.sha256(ascii([address, keys, wanted.output]).encode()).hexdigest()[:6]
        return re.sub(r"\W", "_", f"remote_state_{address.rpartition('.')[2]}_{wanted.output}_{digest}", flags=re.A)

    def _edit(self, module: Module, blocks: list[str], files: Files) -> None:
        heads: dict[Steps, tuple[str, Steps]] = {tuple(name.split(".")[-3:]): (name, ()) for name in blocks}
        for name in module.names:  # a local that is only another name for a block, or for its outputs
            local = self._code.definitions[name].block
            steps = tuple(local.arguments["value"].split(".")) if local.kind == "local" else ()
            if steps[:3] in heads and steps[3:] in ((), ("outputs",)):
                heads["local", local.labels[0]] = heads[steps[:3]][0], steps[3:]
        own = posixpath.join(_folder_of(module), f"{_FILE}.tf")
        kept = b"".join(_locals(self._code.definitions[name]) for name in blocks)
        self._sources[module.prefix][own] = self._native(kept, heads, Location(own, None, files.commit))
        for path, file in module.files.items():
            source, where = files.read(path, sys.maxsize), Location(path, None, files.commit)
            if not any(str(head[-1]).encode() in source for head in heads):
                continue
            left = edited(path, source, (each for each in file.nested("data") if ("data", *each.labels) in heads))
            if path.endswith(".json"):
                left = json_document.written(self._json(json_document.read(left), (), heads, where))
            self._sources[module.prefix][path] = left if path.endswith(".json") else self._native(left, heads, where)

    def _native(self, source: bytes, heads: _Heads, where: Location) -> bytes:
        changed = bytearray(source)
        for reference in _references(source):
            if head := next((head for head in heads if reference.steps[: len(head)] == head), None):
                place = where._replace(line=where.line or reference.line)
                length, text = self._replacement(reference, head, heads, place)
                span = slice(reference.start, reference.ends[length - 1])
                lines = "\n" * source[span].count(b"\n")
                changed[span] = (f"({text}{lines})" if lines else text).encode(errors="surrogateescape")
        return bytes(changed)

    def _json(
        self, node: json_document.Node, path: tuple[str, ...], heads: _Heads, where: Location
    ) -> json_document.Node:
        """Each string is edited as the argument of a block in native syntax."""

        def text(written: str, argument: str) -> str:
            is_text = "//" in path or path[:3:2] in _ONLY_TEXT
            if is_text or not any(str(head[-1]) in written for head in heads):
                return written
            is_bare, start = argument == "depends_on" and "${" not in written, f"block {{\n{argument} = "
            source = f"{start}{written if is_bare else hcl.from_template(written)}\n}}".encode(errors="surrogatepass")
            changed = self._native(source, heads, where._replace(line=node.line))
            code = decoded(changed)[len(start) : -2]
            return written if changed == source else code if argument == "depends_on" else f"${{{code}}}"

        if node.members:
            members = ((text(n, "key"), self._json(value, (*path, n), heads, where)) for n, value in node.members)
            return replace(node, members=tuple(members))
        if node.items:
            return replace(node, items=tuple(self._json(item, path, heads, where) for item in node.items))
        if not node.text:
            return node
        is_argument = len(path) == {"locals": 2, "module": 3, "output": 3}.get(path[0], 4)
        return node.saying(text(node.text, path[-1] if is_argument and _NAME.fullmatch(path[-1]) else "inner"))

    def _replacement(self, reference: _Reference, head: Steps, heads: _Heads, where: Location) -> tuple[int, str]:
        """How many of the reference's steps are replaced, and with what."""
        name, implied = heads[head]
        definition, sources = self._code.definitions[name], self._links[name]
        arguments, own = definition.block.arguments, _own_local(definition)
        if reference.in_argument == "depends_on":
            return len(reference.steps), own
        if reference.whole_of and ("local", reference.whole_of) in heads and head[0] == "data":
            return len(reference.steps), "null"
        is_looped = "count" in arguments or "for_each" in arguments
        steps = (*implied, *reference.steps[len(head) :])
        if is_looped and steps[:1] and steps[0] in sources:
            sources = {steps[0]: sources[steps[0]]}
        asked = steps[is_looped:][:2]
        output = asked[1] if asked[:1] == ("outputs",) and len(asked) == 2 else None
        may_lack = reference.is_tried or "defaults" in arguments
        if output and not may_lack and all(output not in each.outputs for each in sources.values()):
            self.missing.append((Wanted(name, next(iter(sources.values())).project, output), where))

        def value(source: Source, output: str) -> str:
            wanted = Wanted(name, source.project, output)
            self.wanted[self._variable(wanted, "")] = wanted
            text = f"var.{self._variable(wanted, definition.module.prefix)}"
            return f"toset({text})" if output in source.sets else text

        def instance(source: Source) -> str:
            names = sorted(each for each in source.outputs if output in (None, each))
            values = _mapping({each: value(source, each) for each in names})
            if may_lack:  # a state has no output that is null
                values = f"{{for name, value in {values} : name => value if value != null}}"
            return _mapping({"outputs": f"merge({own}_defaults, {values})" if "defaults" in arguments else values})

        if output and not (is_looped or may_lack) and output in sources[None].outputs:
            length, text = len(head) + 2 - len(implied), value(sources[None], output)
            is_loop = reference.whole_of == "for_each" and length == len(reference.steps)
            return length, f"try(toset({text}), {text})" if is_loop else text
        if None in sources:
            text = instance(sources[None])
        else:
            text = f"{_mapping({str(key): instance(source) for key, source in sources.items()})}[key]"
        if "count" in arguments:
            text = f"[for index in range({own}_count) : {text}]"
        elif "for_each" in arguments:
            chosen = f" if key == {quoted(str(steps[0]))}" if len(sources) < len(self._links[name]) else ""
            text = f"{{for key, item in {own}_for_each : key => {text}{chosen}}}"
        return len(head), ".".join([f"({text})", *map(str, implied)])


def _folder_of(module: Module) -> str:
    """With no link in it."""
    return posixpath.dirname(next(iter(module.files), module.folder))


def _own_local(definition: Definition) -> str:
    return f"local.remote_state_{definition.block.labels[1]}_block"


def _locals(definition: Definition) -> bytes:
    name, arguments = _own_local(definition).removeprefix("local."), definition.block.arguments
    kept = "".join(f"{name}_{each} = (\n{arguments[each]}\n)\n" for each in _KEPT if each in arguments)
    return f"locals {{\n{name} = null\n{kept}}}\n".encode(errors="surrogateescape")


def _mapping(values: Mapping[str, str]) -> str:
    return f"{{{', '.join(f'{quoted(name)} = {text}' for name, text in values.items())}}}"


def _references(source: bytes) -> list[_Reference]:
    """Those that start with `data` or `local`, the last first."""
    found, view = [], memoryview(source)
    pending: list[tuple[Node, int, Node | None, bool]] = [(hcl._root(source), 0, None, False)]
    while pending:
        node, depth, argument, is_tried = pending.pop()
        children = node.children
        depth += node.type == "block"
        argument = node if node.type == "attribute" and depth == 1 else argument
        is_tried |= node.type == "function_call" and unquoted(children[0], view) in ("try", "can")
        pending += ((child, depth, argument, is_tried) for child in children)
        for number, child in enumerate(children):
            if child.type == "variable_expr" and (first := unquoted(child, view)) in ("data", "local"):
                after = takewhile(lambda each: each.type in _STEPS, children[number + 1 :])
                steps, ends = zip((first, child.end_byte), *_steps(list(after), view), strict=True)
                name = unquoted(argument.children[0], view) if argument else ""
                is_whole = argument and argument.children[-1].byte_range == (child.start_byte, ends[-1])
                whole_of = name if is_whole else ""
                found.append(_Reference(steps, child.start_byte, ends, line_of(child), whole_of, name, is_tried))
    return sorted(found, key=lambda each: -each.start)


def _steps(nodes: list[Node], source: memoryview) -> Iterator[tuple[str | None, int]]:
    """Each with where it ends. An index is None unless it is text, and so is a splat."""
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node.type == "get_attr":
            yield unquoted(node.children[-1], source), node.end_byte
        elif node.type in (".*", "[*]", "legacy_index", "new_index"):
            literal = _LITERAL_INDEX.fullmatch(unquoted(node, source))
            yield literal[1] if literal else None, node.end_byte
        else:
            pending += reversed(node.children)
