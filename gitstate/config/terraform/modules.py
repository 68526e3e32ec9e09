"""Reads a root module's files and those of the modules that it calls, and names what they define."""

from __future__ import annotations

import json
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from gitstate.config.limits import exceeded
from gitstate.config.terraform.pin_file import PIN_FILE, Pin, pins_in
from gitstate.config.terraform.syntax import Block, Expression, Malformed, Reference, Template, TooDeep, decoded
from gitstate.diagnostics import Diagnostic, Location, error
from gitstate.history.files import FileError, Files

LOCK_FILE = ".terraform.lock.hcl"
VALUES_FILE = "gitstate.values.json"

_OVERRIDE = re.compile(r"(?:.*_)?override\.\w+(?:\.json)?")
_FOR_TOFU = re.compile(r"\.tofu((?:\.json)?)$")
_ENDINGS = (".tf", ".tofu", ".tf.json", ".tofu.json")
_LABELS = {"resource": 2, "data": 2, "ephemeral": 2, "variable": 1, "local": 1, "output": 1, "module": 1, "provider": 1}
_DEEPEST = 32
_HCL_BYTES = 16_000_000  # a syntax tree takes up to 200 bytes of memory for each


@dataclass
class Module:
    """One call of a module. Everything in it is named as in an address without keys, such as `module.a.var.b`."""

    prefix: str
    folder: str
    call: str | None = None  # the name of the `module` block
    files: dict[str, Block] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)  # of its own definitions

    @cached_property
    def required(self) -> dict[str, str]:
        """The sources of the providers that it gives one, by its names for them."""
        settings = (block for file in self.files.values() for block in file.nested("terraform"))
        entries = (
            entry for each in settings for b in each.nested("required_providers") for entry in b.expressions.items()
        )
        return {name: text for name, value in entries for each in value.entries("source") if (text := each.literal)}


@dataclass(frozen=True)
class Definition:
    block: Block
    module: Module
    location: Location

    @property
    def type(self) -> str:
        return self.block.labels[0]


class Modules:
    """`installed` gives the folders of the modules that were downloaded, by their calls. Others stay closed.

    `given` has data for some of the root's variables, which is equal in two commits only if their values are.
    """

    def __init__(
        self,
        files: Files,
        folder: str,
        var_files: Iterable[str],
        is_tofu: bool,
        installed: Mapping[str, str] | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> None:
        self.folder = folder
        self.definitions: dict[str, Definition] = {}
        self.modules: list[Module] = []
        self.closed: list[str] = []  # the calls of modules that are not here
        self.values: dict[str, Expression] = {}  # of the root's variables, from files
        self.problems: list[Diagnostic] = []
        self.is_tofu, self._files, self._installed = is_tofu, files, installed or {}
        self._by_kind: dict[str, dict[str, Definition]] = defaultdict(dict)
        self._read_module(Module("", folder), Location(folder, None, files.commit))
        self._read_values(var_files)
        self.given = given or {}
        self.given_twice = sorted(self.given.keys() & self.values.keys())
        self.values |= {name: _from_json(value) for name, value in self.given.items()}
        lock = posixpath.join(folder, LOCK_FILE)
        self.lock = decoded(self._content(lock, Location(lock))) if files.exists(lock) else ""
        pins = posixpath.join(folder, VALUES_FILE)
        self.pins = decoded(self._content(pins, self._at(pins), _HCL_BYTES)) if files.exists(pins) else ""
        self.module_pins = self._read_pins(posixpath.join(folder, PIN_FILE))

    def pins_within(self, call: str) -> list[str]:
        """All that may count for a closed module: those of its source, and those of calls that can't be seen here."""
        source, pins = self.definitions[call].block.literal("source"), sorted(self.module_pins.items())
        return [repr(each) for each in pins if each[1].source == source or each[0] not in self.closed]

    def named(self, kind: str) -> dict[str, Definition]:
        return self._by_kind[kind]

    def module(self, call: str) -> Module:
        """By the name of its call, which is empty for the root."""
        return next(each for each in self.modules if (each.call or "") == call)

    def location(self, name: str) -> Location | None:
        return self.definitions[name].location if name in self.definitions else None

    def unnamed(self, kind: str) -> Iterator[tuple[Module, Block]]:
        """Blocks such as `removed`, which nothing can refer to."""
        return ((m, block) for m in self.modules for file in m.files.values() for block in file.nested(kind))

    def unset_variables(self) -> list[str]:
        """The root's that have no value in the commit."""
        variables = ((name, each.block) for name, each in self.named("variable").items() if not each.module.call)
        return [n for n, block in variables if "default" not in block.arguments and block.labels[0] not in self.values]

    def types(self) -> set[str]:
        """Of the resources and data sources that it mentions, and perhaps other words."""
        scoped = {data.labels[0] for _, check in self.unnamed("check") for data in check.nested("data") if data.labels}
        moves = [value for kind in ("moved", "removed") for _, block in self.unnamed(kind) for _, value in block.walk()]
        defined = {each.type for kind in ("resource", "data") for each in self.named(kind).values()}
        return (
            defined | scoped | {step for value in moves for each in value.all(Reference) for step in each.steps if step}
        )

    def is_resource(self, name: str) -> bool:
        return self.definitions[name].block.kind == "resource"

    def _read_module(self, module: Module, caller: Location, above: tuple[str, ...] = ()) -> None:
        """`above` are the folders of the modules that lead to it."""
        self.modules.append(module)
        try:
            paths = [path for ending in _ENDINGS for path in self._files.glob(module.folder, f"[!.]*{ending}")]
        except FileError as problem:
            paths = []
            self.problems.append(error("terraform_code", f"{problem}.", location=caller))
        own = [path for path in paths if _FOR_TOFU.search(path)]
        hidden = {_FOR_TOFU.sub(r".tf\1", path) for path in own} if self.is_tofu else set(own)
        paths = [path for path in paths if path not in hidden]
        for path in sorted(paths, key=lambda path: (bool(_OVERRIDE.fullmatch(posixpath.basename(path))), path)):
            module.files[path] = self._parse(path)
            for block in module.files[path].blocks:
                self._define(block, module, path)
        above = (*above, posixpath.normpath(module.folder))
        for name in module.names:
            if (call := self.definitions[name]).block.kind != "module":
                continue
            source = call.block.literal("source") or ""
            folder = posixpath.normpath(posixpath.join(module.folder, source))
            if source.startswith(("./", "../")) and folder not in above and len(above) <= _DEEPEST:
                self._read_module(Module(f"{name}.", folder, name), call.location, above)
            elif name in self._installed:
                self._read_module(Module(f"{name}.", self._installed[name], name), call.location, above)
            else:
                self.closed.append(name)

    def _define(self, block: Block, module: Module, path: str) -> None:
        if block.kind == "locals":
            for name, value in block.expressions.items():
                self._define(Block("local", (name,), {"value": value}, line=block.line), module, path)
        elif len(block.labels) == _LABELS.get(block.kind):
            alias = block.literal("alias") if block.kind == "provider" else None
            start = {"resource": None, "variable": "var"}.get(block.kind, block.kind)
            name = module.prefix + ".".join(filter(None, [start, *block.labels, alias]))
            if block.kind == "provider" and module.call:
                name = f"provider.{module.call}:{name.removeprefix(f'{module.prefix}provider.')}"
            old = self.definitions.get(name)
            new = Definition(block, module, self._at(path, block.line))
            self.definitions[name] = replace(old, block=old.block.overridden(block)) if old else new
            self._by_kind[block.kind][name] = self.definitions[name]
            module.names += [] if old else [name]

    def _read_values(self, var_files: Iterable[str]) -> None:
        patterns = ("terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars*")
        found = [path for pattern in patterns for path in self._files.glob(self.folder, pattern)]
        automatic = [path for path in found if path.endswith((".tfvars", ".tfvars.json"))]
        for path in (*automatic, *(posixpath.join(self.folder, path) for path in var_files)):
            if not path.endswith(".json"):
                self.values |= self._parse(path).expressions
                continue
            try:
                written = json.loads(decoded(self._content(path, self._at(path))))
                self.values |= {name: _from_json(value) for name, value in written.items()}
            except (ValueError, AttributeError, RecursionError):
                self.problems.append(error("terraform_code", "This is not a JSON object.", location=self._at(path)))

    def _read_pins(self, path: str) -> dict[str, Pin]:
        try:
            return pins_in(self._content(path, self._at(path), _HCL_BYTES)) if self._files.exists(path) else {}
        except ValueError as problem:
            remedy = "Restore it from git, or delete it and run `gitstate tf pin`."
            self.problems.append(error("terraform_code", f"The pins can't be read: {problem}.", remedy, self._at(path)))
            return {}

    def _parse(self, path: str) -> Block:
        from gitstate.config.terraform import hcl, hcl_json

        try:
            parse = hcl_json.parse if path.endswith(".json") else hcl.parse
            return parse(self._content(path, self._at(path), _HCL_BYTES))
        except TooDeep as problem:
            over = exceeded("The nesting of blocks", problem.limit)
            self.problems.append(error(over.code, over.message, over.remedy, self._at(path, problem.line)))
        except Malformed as problem:
            where, remedy = self._at(path, problem.line), "`tofu validate` or `terraform validate` says more."
            syntax = "Terraform JSON" if path.endswith(".json") else "HCL"
            self.problems.append(error("terraform_syntax", f"This is not valid {syntax}.", remedy, where))
        return Block("")

    def _content(self, path: str, where: Location, limit: int = sys.maxsize) -> bytes:
        try:
            return self._files.read(path, limit)
        except FileError as problem:
            self.problems.append(error("terraform_code", f"{problem}.", location=where))
            return b""

    def _at(self, path: str, line: int | None = None) -> Location:
        return Location(path, line, self._files.commit)


def _from_json(value: Any) -> Expression:
    """Its strings are only text, even with `${` in them."""
    parts = [value]
    for part in parts:
        parts += [*part, *part.values()] if isinstance(part, dict) else part if isinstance(part, list) else []
    return Expression(json.dumps(value), tuple(Template((part,)) for part in parts if isinstance(part, str)))
