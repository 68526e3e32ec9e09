"""The instances of modules and resources, and what the names in each module's instance mean."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.modules import Definition, Module
from gitstate.config.terraform.syntax import Block, Expression
from gitstate.terraform.assess.evaluate.constraints import converted
from gitstate.terraform.assess.evaluate.expressions import Evaluator, Exhausted, Names
from gitstate.terraform.assess.evaluate.parse import parse
from gitstate.terraform.assess.evaluate.values import Invalid, Mark, Open, derived, entries, hidden, number, text
from gitstate.terraform.rebuild.state_only.kinds import RANDOM, TIMES

MOST_STEPS = 2_000_000
_PER_INSTANCE = 50  # steps, for the checks that follow

_META = frozenset({"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"})
# Only a provider's schema says which attributes are sensitive. These are those that names get made from.
_SENSITIVE = frozenset(
    {"aws_ssm_parameter.value", "aws_secretsmanager_secret_version.secret_string", "random_password.result"}
)


@dataclass(frozen=True, eq=False)
class Member:
    """One instance of a block. It is not `is_certain` if it stands for any number, perhaps none."""

    scope: Scope
    definition: Definition
    name: str  # of its definition
    index: int | str | None
    names: Names
    is_certain: bool

    @cached_property
    def address(self) -> str:
        key = "" if self.index is None else f"[{json.dumps(self.index, ensure_ascii=False)}]"
        return self.scope.prefix + self.name.removeprefix(self.scope.module.prefix) + key

    def argument(self, name: str) -> Any:
        return self.scope.once(
            (self.address, name), lambda: self.scope.argument(self.definition.block, name, self.names)
        )

    def evaluated(self, text: str) -> Any:
        return self.scope.once((self.address, text), lambda: self.scope.value(Expression(text, ()), self.names))

    def arguments(self) -> dict[str, Any]:
        return {name: self.argument(name) for name in sorted(self.definition.block.written - _META)}


class Program:
    """`fixed` has the values that the files don't give, by names such as `var.vpc_id` or `terraform.workspace`."""

    def __init__(self, code: Code, fixed: Mapping[str, Any]) -> None:
        self.code, self.fixed = code, fixed
        self.called = {module.call: module for module in code.modules}
        self._steps = 0
        self.root = Scope(self, code.modules[0], None)

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise Exhausted


class Scope:
    """One instance of a module."""

    def __init__(self, program: Program, module: Module, call: Member | None) -> None:
        self.module, self.call, self._program = module, call, program
        self.prefix = f"{call.address}." if call else ""
        self._evaluator = Evaluator(self._named, program.spend)
        self._known: dict[object, Any] = {}

    def walk(self, kind: str) -> Iterator[Member]:
        """The instances of one kind of block, here and in the modules below."""
        for name in self.module.names:
            found = self._program.code.definitions[name].block.kind
            if found == kind:
                yield from self.members(name)
            if found == "module" and name in self._program.called:
                yield from (each for call in self.members(name) for each in self._inside(call).walk(kind))

    def members(self, name: str) -> list[Member]:
        found = self._expansion(name)
        return found if isinstance(found, list) else [self._any(name, found)]

    def once(self, slot: object, work_out: Callable[[], Any]) -> Any:
        """What is invalid, or part of a cycle, is left open."""
        if slot not in self._known:
            self._known[slot] = derived(self.prefix, slot)
            try:
                self._known[slot] = work_out()
            except (Invalid, RecursionError):
                return self._known[slot]
        return self._known[slot]

    def value(self, expression: Expression, names: Names) -> Any:
        return self._evaluator.value(parse(expression.text), names)

    def argument(self, block: Block, name: str, names: Names) -> Any:
        """Nested blocks make a list. A `dynamic` one whose loop is open gives one item."""
        if name in block.expressions:
            return self.value(block.expressions[name], names)
        items = []
        for nested in (each for each in block.blocks if each.name == name):
            contents = [(nested, names)]
            if nested.kind == "dynamic":
                over = self._inner(nested, "for_each", names) or []
                pairs = [(derived("key", over), derived("value", over))] if isinstance(over, Open) else entries(over)
                iterator = nested.arguments.get("iterator", name)
                loop = [{**names, iterator: {"key": key, "value": value}} for key, value in pairs]
                contents = [(content, inner) for inner in loop for content in nested.nested("content")]
            items += [{each: self._inner(b, each, inner) for each in sorted(b.written)} for b, inner in contents]
        return items or None

    def _inner(self, block: Block, name: str, names: Names) -> Any:
        try:
            return self.argument(block, name, names)
        except Invalid:
            return derived(name, self.prefix, block.line)

    def _expansion(self, name: str) -> list[Member] | Open:
        found: list[Member] | Open = self.once(("instances", name), partial(self._expand, name))
        return found

    def _expand(self, name: str) -> list[Member] | Open:
        definition = self._program.code.definitions[name]
        written, is_certain = definition.block.expressions, not self.call or self.call.is_certain
        member = partial(Member, self, definition, name)
        if "count" in written:
            if isinstance(count := self.value(written["count"], {}), Open):
                return count
            self._program.spend(_PER_INSTANCE * (count := max(0, int(number(count)))))
            return [member(index, {"count": {"index": index}}, is_certain) for index in range(count)]
        if "for_each" in written:
            over = self.value(written["for_each"], {})
            if isinstance(over, Open):
                return over
            if any(isinstance(key, Open) for key, _ in entries(over)):
                return derived("for_each", over)
            self._program.spend(_PER_INSTANCE * len(over))
            return [member(text(key), {"each": {"key": key, "value": v}}, is_certain) for key, v in entries(over)]
        return [member(None, {}, is_certain)]

    def _any(self, name: str, loop: Open) -> Member:
        """Stands for all the instances of a loop that the files don't decide."""
        key = Open(derived("key", loop).symbol)
        names = {"count": {"index": key}, "each": {"key": key, "value": derived("value", loop)}}
        return Member(self, self._program.code.definitions[name], name, None, names, is_certain=False)

    def _inside(self, call: Member) -> Scope:
        if (slot := ("module", call.address)) not in self._known:
            self._known[slot] = Scope(self._program, self._program.called[call.name], call)
        inside: Scope = self._known[slot]
        return inside

    def _named(self, start: str) -> Any:
        if start == "resource":
            return Open(self.prefix + start, member=self._named)
        if start in ("data", "ephemeral"):
            return Open(self.prefix + start, member=lambda type: self._named(f"{start}.{type}"))
        return Open(self.prefix + start, member=lambda label: self._defined(f"{start}.{label}"))

    def _defined(self, bare: str) -> Any:
        name, program = self.module.prefix + bare, self._program
        if (shared := bare if bare.startswith(("terraform.", "path.")) else name) in program.fixed:
            return program.fixed[shared]
        if bare == "path.module":
            return posixpath.relpath(self.module.folder or ".", program.code.folder or ".")
        if name not in program.code.definitions:
            return Open(bare)
        return self.once(name, partial(self._definition, name))

    def _definition(self, name: str) -> Any:
        block = self._program.code.definitions[name].block
        if block.kind in ("variable", "local", "output"):
            value = self._variable(name, block) if block.kind == "variable" else self.argument(block, "value", {})
            return hidden(value) if block.is_secret else value
        found = self._expansion(name)
        if isinstance(found, Open):
            some = self._object(self._any(name, found))
            return Open(self.prefix + name, some.marks, lambda key: self._object(self._any(name, found), key))
        if "for_each" in block.expressions:
            return {each.index: self._object(each) for each in found}
        return [self._object(each) for each in found] if "count" in block.expressions else self._object(found[0])

    def _variable(self, name: str, block: Block) -> Any:
        label, values = block.labels[0], self._program.code.values
        if self.call and label in self.call.definition.block.expressions:
            value = self.call.argument(label)
        elif not self.call and label in values:
            value = self.value(values[label], {})
        elif "default" in block.expressions:
            value = self.argument(block, "default", {})
        else:
            return Open(self.prefix + name)
        if value is None and block.arguments.get("nullable") == "false":
            value = self.argument(block, "default", {})
        type = parse(block.arguments.get("type", "any"))
        return converted(value, type, lambda default: self._evaluator.value(default, {}))

    def _object(self, member: Member, key: str = "") -> Open:
        marks = Mark.LATER if member.definition.block.kind == "resource" else Mark.NONE

        def attribute(name: str) -> Any:
            value = self._attribute(member, name)
            return derived(key, value) if key else value

        return Open(member.address + key, marks, attribute)

    def _attribute(self, member: Member, name: str) -> Any:
        block, program = member.definition.block, self._program
        if block.kind == "module":
            if member.name in program.called:
                return self._inside(member)._defined(f"output.{name}")
            return Open(f"{member.address}.{name}")
        marks = Mark.SENSITIVE if f"{block.labels[0]}.{name}" in _SENSITIVE else Mark.NONE
        value = member.argument(name) if name in block.expressions else None
        if value is not None and not (isinstance(value, Open) and value.marks & Mark.NULLABLE):
            return hidden(value) if marks else value
        if block.kind == "resource":
            type = block.labels[0]
            if (type, name) == ("terraform_data", "output") and not block.nested("provisioner"):
                return member.argument("input")
            # A run puts these in the state, and so knows them as soon as it knows their arguments.
            is_seeded = (type in RANDOM or type in TIMES) and not derived("", member.arguments()).marks & Mark.LATER
            return Open(f"{member.address}.{name}", marks if is_seeded else marks | Mark.LATER)
        # Terraform doesn't read a data source until all that it depends on is made.
        is_late = bool(program.code.dependencies(member.name)) and self._waits(member)
        return Open(f"{member.address}.{name}", marks | (Mark.LATER if is_late else Mark.NONE))

    def _waits(self, data: Member) -> bool:
        code = self._program.code
        is_direct = any(
            code.is_resource(other)
            for _, expression in data.definition.block.walk()
            for reference in expression.reads()
            if (other := self.module.prefix + ".".join(map(str, reference.steps[:2]))) in code.definitions
        )
        return is_direct or bool(derived("", data.arguments()).marks & Mark.LATER)
