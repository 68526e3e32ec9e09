"""What refers to what, in a root module and the modules that it calls."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import dropwhile
from typing import Any, NamedTuple

from gitstate.config.terraform.files_read import paths_read, reads_files
from gitstate.config.terraform.modules import Definition, Module, Modules
from gitstate.config.terraform.syntax import SPLAT, Call, Expression, Reference, Template
from gitstate.graphs import reachable
from gitstate.history.files import Files

__all__ = ["LOOPS", "Code", "Definition", "Traced"]

LOOPS = frozenset({"count", "for_each"})

_META = frozenset({"count", "for_each", "provider", "providers", "source", "version", "depends_on", "lifecycle"})
_OF_A_VALUE = frozenset({"default", "type", "nullable"})

_View = tuple[str, frozenset[str] | None]  # a definition, with some of its attributes or all
Identifying = Callable[[str], frozenset[str] | None]  # a type's attributes that name its object; `None` for all


class Traced(NamedTuple):
    definition: str  # that it is written in
    argument: str  # empty for a variable's value, and for an entry
    expression: Expression


class Code(Modules):
    def __init__(
        self,
        files: Files,
        folder: str,
        var_files: Iterable[str],
        is_tofu: bool,
        installed: Mapping[str, str] | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(files, folder, var_files, is_tofu, installed, given)
        self._called = {module.call: module for module in self.modules}
        self._referred: dict[_View, set[tuple[str, str]]] = {}
        self._traces: dict[_View, set[Traced]] = {}
        self._fed: dict[Traced, list[Traced]] = {}
        self._read: dict[Traced, list[str]] = {}
        self._digests: dict[_View, str] = {}
        self._dependencies: dict[str, frozenset[str]] = {}
        self._contents: dict[str, str] = {}
        for name in self.definitions if installed is None else ():
            self._files_digest((name, None))  # so that `files` watches whatever the code reads

    def dependencies(self, name: str) -> frozenset[str]:
        """The resources that a definition refers to, however indirectly."""
        if name not in self._dependencies:
            self._dependencies[name] = frozenset(filter(self.is_resource, self.reached(name) - {name}))
        return self._dependencies[name]

    def reached(self, name: str) -> set[str]:
        """A definition, and all that it refers to."""
        return reachable([name], lambda each: (other for other, _ in self._references(each, None)))

    def sources(self, name: str, attributes: frozenset[str] | None) -> set[str]:
        """What some attributes get their values from or wait for, up to and with the first resource on each path.

        A dotted attribute, such as `tags.Name`, counts only where that entry is written out.
        """

        def further(each: str) -> Iterable[str]:
            return () if self.is_resource(each) else (other for other, _ in self._references(each, None))

        found = {other for written in self.trace(name, attributes) for other in self._read_by(written)}
        # A data source is not read until all that it depends on is done, even through its module's `depends_on`.
        return found | set(filter(self.is_resource, reachable(found & self.named("data").keys(), further)))

    def expressions(self, name: str, attributes: frozenset[str] | None) -> list[Expression]:
        """Of some attributes and their `sources`, other than resources, in no order."""
        return [written.expression for written in self.trace(name, attributes)]

    def functions(self, name: str, attributes: frozenset[str] | None) -> set[str]:
        """Those that the `expressions` call."""
        return {call.function for each in self.expressions(name, attributes) for call in each.all(Call)}

    def strings(self, name: str) -> set[str]:
        """The literal strings in all of a definition's `expressions`."""
        templates = (template for each in self.expressions(name, None) for template in each.all(Template))
        return {template.literal for template in templates if template.literal is not None}

    def file_digests(self, name: str, attributes: frozenset[str] | None) -> set[str]:
        """Of the files that the `expressions` open by name."""
        digests = set()
        for definition, argument, expression in self.trace(name, attributes):
            folders = self.folder, self.definitions[definition].module.folder
            if any(map(reads_files, expression.all(Call))):
                digests |= {self._contents[path] for path in paths_read(argument, expression, *folders) - {*folders}}
        return digests

    def signature(
        self, name: str, identifying: Identifying = lambda type: None, identifiers: Collection[str] = ()
    ) -> str:
        """Equal in two versions only if the instances are: in full, or in the attributes that name their objects.

        `identifiers` are the attributes that follow from which object is meant.
        """

        def naming(other: str) -> _View:
            names = identifying(self.definitions[other].type) if self.is_resource(other) else None
            return other, names and names | _META

        def further(view: _View) -> Iterator[_View]:
            for other, attribute in self._references(*view):
                yield naming(other) if attribute in identifiers else (other, None)

        start = [naming(name), *((provider, None) for provider in self.named("provider"))]
        return _digest([name, *sorted(map(self._own_digest, reachable(start, further)))])

    def trace(self, name: str, attributes: frozenset[str] | None) -> set[Traced]:
        """The `expressions`, each with where it is written."""
        if (name, attributes) not in self._traces:
            start, call = list(self._values(name, attributes)), self.definitions[name].module.call
            if call and (attributes is None or attributes & LOOPS):
                start += self.trace(call, LOOPS)
            for first, *_, last in (path.split(".") for path in attributes or () if "." in path):
                for each in self.trace(name, frozenset({first})):
                    entries = [each.expression] if each.argument == last else each.expression.entries(last)
                    start += [Traced(each.definition, "", entry) for entry in entries]
            self._traces[name, attributes] = reachable(start, self.feeding)
        return self._traces[name, attributes]

    def feeding(self, written: Traced) -> list[Traced]:
        """What an expression reads directly, other than resources."""
        if written not in self._fed:
            self._fed[written] = list(dict.fromkeys(self._feeding(written)))
        return self._fed[written]

    def _feeding(self, written: Traced) -> Iterator[Traced]:
        if any(each.steps[:2] != ("each", "key") for each in written.expression.reads("each")):
            yield from self._values(written.definition, LOOPS)
        for other in self._read_by(written):
            yield from () if self.is_resource(other) else self._values(other, None)

    def _read_by(self, written: Traced) -> list[str]:
        """Of a module, only the outputs can be read."""
        if written not in self._read:
            module = self.definitions[written.definition].module
            others = {other: self.definitions[other] for other, _ in self._mentions(written)}
            self._read[written] = [n for n, it in others.items() if it.module is module or it.block.kind == "output"]
        return self._read[written]

    def _values(self, name: str, attributes: frozenset[str] | None) -> Iterator[Traced]:
        return (each for each in self._written(name, attributes) if each.argument != "depends_on")

    def _written(self, name: str, attributes: frozenset[str] | None) -> Iterator[Traced]:
        block = self.definitions[name].block
        yield from (Traced(name, *each) for each in block.walk(self._counting(name, attributes)))
        yield from self._given(name)

    def _counting(self, name: str, attributes: frozenset[str] | None) -> frozenset[str] | None:
        kind = self.definitions[name].block.kind
        if kind == "module" and name in self._called:  # its arguments count through its variables
            return _META
        return _OF_A_VALUE if kind == "variable" else attributes

    def _given(self, name: str) -> Iterator[Traced]:
        """A variable's value, from its module's call or from a file."""
        block, call = self.definitions[name].block, self.definitions[name].module.call
        values = self.definitions[call].block.expressions if call else self.values
        if block.kind == "variable" and block.labels[0] in values:
            yield Traced(call or name, "", values[block.labels[0]])

    def _references(self, name: str, attributes: frozenset[str] | None) -> set[tuple[str, str]]:
        """Each with the attribute that is read, which is empty if it may be any."""
        if (name, attributes) not in self._referred:
            call = self.definitions[name].module.call
            found = {mention for written in self._written(name, attributes) for mention in self._mentions(written)}
            self._referred[name, attributes] = found | {(call, "")} if call else found
        return self._referred[name, attributes]

    def _mentions(self, written: Traced) -> Iterator[tuple[str, str]]:
        prefix = self.definitions[written.definition].module.prefix
        for reference in written.expression.all(Reference):
            steps = reference.steps[1:] if reference.steps[0] == "resource" else reference.steps
            length = 3 if steps[:1] in (("data",), ("ephemeral",)) else 2
            if (other := prefix + ".".join(step or "" for step in steps[:length])) not in self.definitions:
                continue
            is_looped = not LOOPS.isdisjoint(self.definitions[other].block.expressions)
            after = steps[length + 1 :] if is_looped else steps[length:]  # a loop's first step picks the instance
            attribute = next(dropwhile(lambda step: step == SPLAT, after), None) or ""
            yield other, attribute
            if f"{other}.output.{attribute}" in self.definitions:
                yield f"{other}.output.{attribute}", ""
            elif other in self._called:
                yield from ((each, "") for module in self._inside(other) for each in module.names)

    def _inside(self, call: str) -> Iterator[Module]:
        """The module of a call, and all that it calls in turn."""
        calls = reachable([call], lambda each: (name for name in self._called[each].names if name in self._called))
        return (self._called[each] for each in calls)

    def _own_digest(self, view: _View) -> str:
        if view not in self._digests:
            name, block = view[0], self.definitions[view[0]].block
            texts = [*block.texts(self._counting(*view)), *(given.expression.text for given in self._given(name))]
            texts += self.pins_within(name) if name in self.closed else []
            if any(each.expression.reads("path") for each in self._written(*view)):
                texts += [self.folder, self.definitions[name].module.folder]  # a name may be made of a folder's
            self._digests[view] = _digest([name, texts, self._files_digest(view)])
        return self._digests[view]

    def _files_digest(self, view: _View) -> str:
        paths: set[str] = set()
        for name, argument, expression in self._written(*view):
            paths |= paths_read(argument, expression, self.folder, self.definitions[name].module.folder)
        for path in paths.difference(self._contents):
            self._contents[path] = self._files.content_digest(path or ".")
        return "".join(self._contents[path] for path in sorted(paths))


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
