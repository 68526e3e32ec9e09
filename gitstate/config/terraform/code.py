"""A root module with the modules that it calls, and what refers to what."""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from gitstate.config.terraform import hcl
from gitstate.config.terraform.hcl import Block
from gitstate.diagnostics import Diagnostic, Location, error
from gitstate.history.files import FileError, Files

LOCK_FILE = ".terraform.lock.hcl"
LOOPS = frozenset({"count", "for_each"})
OVERRIDE = re.compile(r"(?:.*_)?override\.\w+")

_INDEX = r"(?:\[[^\]]*\]|\.\*|\.\d+)*"
_REFERENCE = re.compile(rf"(?<![\w.])(?=(data\.|ephemeral\.)?([^\W\d][\w-]*)\.([\w-]+){_INDEX}(?:\.([\w-]+))?)")
_PATH = re.compile(r'(?:"|(\$\{path\.\w+\})/?)([\w./ @+-]*)(?=("|\$\{))')
_READS = re.compile(r"\b(?:template)?file\w*\(\s*+")
_COMPUTED_PATH = re.compile(rf'{_READS.pattern}(?!"(?:[\w.]|\$\{{path\.))|\bpath\.\w+\b(?!\}})')
_LOCAL_SOURCE = re.compile(r'source = "\.\.?/(?:[^"$]*/)?[^"$./]*"')
_META = frozenset({"count", "for_each", "provider", "providers", "source", "version", "depends_on", "lifecycle"})
_ENDINGS = (".tf", ".tofu", ".tf.json", ".tofu.json")
_LABELS = {"resource": 2, "data": 2, "ephemeral": 2, "variable": 1, "local": 1, "output": 1, "module": 1, "provider": 1}
_DEEPEST = 32


@dataclass
class Module:
    """One call of a module. Everything in it is named as in an address without keys, such as `module.a.var.b`."""

    prefix: str
    folder: str
    call: str | None = None  # the name of the `module` block
    files: dict[str, Block] = field(default_factory=dict)


@dataclass(frozen=True)
class Definition:
    block: Block
    module: Module
    location: Location

    @property
    def type(self) -> str:
        return self.block.labels[0]


T = TypeVar("T")
_View = tuple[str, frozenset[str] | None]  # a definition, with some of its attributes or all
_Expression = tuple[str, str]  # the definition that it is written in, and its text
Identifying = Callable[[str], frozenset[str] | None]  # a type's attributes that name its object; `None` for all


class Code:
    """`installed` gives the folders of the modules that were downloaded, by their calls. Others stay closed."""

    def __init__(
        self,
        files: Files,
        folder: str,
        var_files: Iterable[str],
        is_tofu: bool,
        installed: Mapping[str, str] | None = None,
    ) -> None:
        self.folder = folder
        self.definitions: dict[str, Definition] = {}
        self.modules: list[Module] = []
        self.closed: list[str] = []  # the calls of modules that are not here
        self.values: dict[str, str] = {}  # of the root's variables, from files
        self.problems: list[Diagnostic] = []
        self.is_tofu, self._files, self._installed = is_tofu, files, installed or {}
        self._referred: dict[_View, set[tuple[str, str]]] = {}
        self._traces: dict[_View, set[_Expression]] = {}
        self._digests: dict[_View, str] = {}
        self._dependencies: dict[str, frozenset[str]] = {}
        self._contents: dict[str, str] = {}
        self._by_kind: dict[str, dict[str, Definition]] = defaultdict(dict)
        self._read_module(Module("", folder), Location(folder, None, files.commit))
        self._read_values(var_files)
        lock = posixpath.join(folder, LOCK_FILE)
        self.lock = self._text(lock, Location(lock)) if files.exists(lock) else ""
        for name in self.definitions if installed is None else ():
            self._own_digest((name, None))  # so that `files` watches whatever the code reads

    def named(self, kind: str) -> dict[str, Definition]:
        return self._by_kind[kind]

    def location(self, name: str) -> Location | None:
        return self.definitions[name].location if name in self.definitions else None

    def unnamed(self, kind: str) -> Iterator[tuple[Module, Block]]:
        """Blocks such as `removed`, which nothing can refer to."""
        return ((m, block) for m in self.modules for file in m.files.values() for block in file.nested(kind))

    def types(self) -> set[str]:
        """Of the resources and data sources that it mentions, and perhaps other words."""
        scoped = {data.labels[0] for _, check in self.unnamed("check") for data in check.nested("data") if data.labels}
        moves = [text for kind in ("moved", "removed") for _, block in self.unnamed(kind) for text in block.texts()]
        defined = {each.type for kind in ("resource", "data") for each in self.named(kind).values()}
        return defined | scoped | set(re.findall(r"[\w-]+", " ".join(moves)))

    def dependencies(self, name: str) -> frozenset[str]:
        """The resources that a definition refers to, however indirectly."""
        if name not in self._dependencies:
            reached = _reachable([name], lambda each: (other for other, _ in self._references(each, None)))
            self._dependencies[name] = frozenset(filter(self.is_resource, reached - {name}))
        return self._dependencies[name]

    def sources(self, name: str, attributes: frozenset[str] | None) -> set[str]:
        """What some attributes get their values from or wait for, up to and with the first resource on each path.

        A dotted attribute, such as `tags.Name`, counts only where that entry is written out.
        """

        def further(each: str) -> Iterable[str]:
            return () if self.is_resource(each) else (other for other, _ in self._references(each, None))

        found = {other for expression in self._trace(name, attributes) for other in self._read_by(expression)}
        # A data source is not read until all that it depends on is done, even through its module's `depends_on`.
        return found | set(filter(self.is_resource, _reachable(found & self.named("data").keys(), further)))

    def text(self, name: str, attributes: frozenset[str] | None) -> str:
        """Of some attributes and their `sources`, other than resources."""
        return "\n".join(text for _, text in sorted(self._trace(name, attributes)))

    def signature(self, name: str, identifying: Identifying = lambda type: None) -> str:
        """Equal in two versions only if the instances are: in full, or in the attributes that name their objects."""

        def naming(other: str) -> _View:
            names = identifying(self.definitions[other].type) if self.is_resource(other) else None
            return other, names and names | _META

        def further(view: _View) -> Iterator[_View]:
            for other, attribute in self._references(*view):
                yield naming(other) if attribute in ("id", "arn") else (other, None)

        start = [naming(name), *((provider, None) for provider in self.named("provider"))]
        return _digest([name, *sorted(map(self._own_digest, _reachable(start, further)))])

    def is_resource(self, name: str) -> bool:
        return self.definitions[name].block.kind == "resource"

    def _trace(self, name: str, attributes: frozenset[str] | None) -> set[_Expression]:
        if (name, attributes) not in self._traces:
            start, call = list(self._expressions(name, attributes)), self.definitions[name].module.call
            if call and (attributes is None or attributes & LOOPS):
                start += self._trace(call, LOOPS)
            for first, *_, last in (path.split(".") for path in attributes or () if "." in path):
                whole = self._trace(name, frozenset({first}))
                start += [(owner, entry) for owner, text in whole for entry in hcl.entries(text, last)]
            self._traces[name, attributes] = _reachable(start, self._feeding)
        return self._traces[name, attributes]

    def _expressions(self, name: str, attributes: frozenset[str] | None) -> Iterator[_Expression]:
        own = self.definitions[name].module
        for module, text in self._texts(name, attributes):
            if not text.startswith("depends_on = "):
                yield own.call if own.call and module is not own else name, text

    def _feeding(self, expression: _Expression) -> Iterator[_Expression]:
        if "each.value" in expression[1]:
            yield from self._expressions(expression[0], LOOPS)
        for other in self._read_by(expression):
            yield from () if self.is_resource(other) else self._expressions(other, None)

    def _read_by(self, expression: _Expression) -> Iterator[str]:
        """Of a module, only the outputs can be read."""
        module = self.definitions[expression[0]].module
        for other, _ in self._mentions(module, expression[1]):
            if self.definitions[other].module is module or self.definitions[other].block.kind == "output":
                yield other

    def _own_digest(self, view: _View) -> str:
        if view not in self._digests:
            parts = [(text, self._file_functions(text, module)) for module, text in self._texts(*view)]
            self._digests[view] = _digest([view[0], parts])
        return self._digests[view]

    def _texts(self, name: str, attributes: frozenset[str] | None) -> Iterator[tuple[Module, str]]:
        definition = self.definitions[name]
        block, module = definition.block, definition.module
        if block.kind == "module" and name not in self.closed:  # its arguments count through its variables
            attributes = _META
        if block.kind != "variable":
            yield from ((module, text) for text in block.texts(attributes))
            return
        yield from ((module, text) for text in block.texts(frozenset({"default", "type", "nullable"})))
        caller = self.definitions[module.call] if module.call else None
        if given := (caller.block.arguments if caller else self.values).get(block.labels[0]):
            yield caller.module if caller else module, given

    def _references(self, name: str, attributes: frozenset[str] | None) -> set[tuple[str, str]]:
        """Each with the attribute that is read. Text that only looks like a reference counts too."""
        if (name, attributes) in self._referred:
            return self._referred[name, attributes]
        call = self.definitions[name].module.call
        found = self._referred[name, attributes] = {(call, "")} if call else set()
        for module, text in self._texts(name, attributes):
            found.update(self._mentions(module, text))
        return found

    def _mentions(self, module: Module, text: str) -> Iterator[tuple[str, str]]:
        for mode, kind, label, attribute in _REFERENCE.findall(text):
            if (other := f"{module.prefix}{mode}{kind}.{label}") not in self.definitions:
                continue
            yield other, attribute
            if f"{other}.output.{attribute}" in self.definitions:
                yield f"{other}.output.{attribute}", ""
            elif kind == "module":
                yield from ((each, "") for each in self.definitions if each.startswith(f"{other}."))

    def _file_functions(self, text: str, module: Module) -> str:
        """A digest of the files that an expression may read: those that its strings name, or else all that are near."""
        paths = {self.folder, module.folder} if _COMPUTED_PATH.search(text) else set()
        for anchor, written, end in () if _LOCAL_SOURCE.fullmatch(text) else _PATH.findall(text):
            path = written if end == '"' else written.rpartition("/")[0]
            if anchor or path.strip("./") or (written and _READS.search(text)):
                paths.add(posixpath.join(module.folder if "module" in anchor else self.folder, path))
        for path in paths - self._contents.keys():
            self._contents[path] = self._files.content_digest(path)
        return "".join(self._contents[path] for path in sorted(paths))

    def _read_module(self, module: Module, caller: Location) -> None:
        self.modules.append(module)
        try:
            paths = [path for ending in _ENDINGS for path in self._files.glob(module.folder, f"[!.]*{ending}")]
        except FileError as problem:
            paths = []
            self.problems.append(error("terraform_code", f"{problem}.", location=caller))
        paths = [p for p in paths if (f"{p[:-3]}.tofu" not in paths if self.is_tofu else ".tofu" not in p[-10:])]
        for path in sorted(paths, key=lambda path: (bool(OVERRIDE.fullmatch(posixpath.basename(path))), path)):
            if path.endswith(".json"):
                remedy = "Write it in the native syntax."
                self.problems.append(error("terraform_code", "gitstate can't read JSON code.", remedy, self._at(path)))
                continue
            module.files[path] = self._parse(path)
            for block in module.files[path].blocks:
                self._define(block, module, path)
        calls = [(name, each) for name, each in self.named("module").items() if each.module is module]
        for name, call in calls:
            source = call.block.literal("source") or ""
            if source.startswith(("./", "../")) and name.count("module.") < _DEEPEST:
                folder = posixpath.normpath(posixpath.join(module.folder, source))
                self._read_module(Module(f"{name}.", folder, name), call.location)
            elif name in self._installed:
                self._read_module(Module(f"{name}.", self._installed[name], name), call.location)
            else:
                self.closed.append(name)

    def _define(self, block: Block, module: Module, path: str) -> None:
        if block.kind == "locals":
            for name, text in block.arguments.items():
                self._define(Block("local", (name,), {"value": text}, line=block.line), module, path)
        elif len(block.labels) == _LABELS.get(block.kind):
            alias = block.literal("alias") if block.kind == "provider" else None
            start = {"resource": None, "variable": "var"}.get(block.kind, block.kind)
            name = module.prefix + ".".join(filter(None, [start, *block.labels, alias]))
            old = self.definitions.get(name)
            new = Definition(block, module, self._at(path, block.line))
            self.definitions[name] = replace(old, block=old.block.overridden(block)) if old else new
            self._by_kind[block.kind][name] = self.definitions[name]

    def _read_values(self, var_files: Iterable[str]) -> None:
        patterns = ("terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars*")
        found = [path for pattern in patterns for path in self._files.glob(self.folder, pattern)]
        automatic = [path for path in found if path.endswith((".tfvars", ".tfvars.json"))]
        for path in (*automatic, *(posixpath.join(self.folder, path) for path in var_files)):
            if not path.endswith(".json"):
                self.values |= self._parse(path).arguments
                continue
            try:
                self.values |= {k: json.dumps(v) for k, v in json.loads(self._text(path, self._at(path))).items()}
            except (ValueError, AttributeError, RecursionError):
                self.problems.append(error("terraform_code", "This is not a JSON object.", location=self._at(path)))

    def _parse(self, path: str) -> Block:
        try:
            return hcl.parse(self._text(path, self._at(path)))
        except hcl.Malformed as problem:
            where, remedy = self._at(path, problem.line), "`tofu validate` or `terraform validate` says more."
            self.problems.append(error("terraform_syntax", "This is not valid HCL.", remedy, where))
            return Block("")

    def _text(self, path: str, where: Location) -> str:
        try:
            return self._files.read(path, sys.maxsize).decode(errors="surrogateescape")
        except FileError as problem:
            self.problems.append(error("terraform_code", f"{problem}.", location=where))
            return ""

    def _at(self, path: str, line: int | None = None) -> Location:
        return Location(path, line, self._files.commit)


def _reachable(start: Iterable[T], further: Callable[[T], Iterable[T]]) -> set[T]:
    pending = list(seen := set(start))
    while pending:
        new = set(further(pending.pop())) - seen
        seen |= new
        pending += new
    return seen


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
