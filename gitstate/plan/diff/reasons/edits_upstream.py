"""Whether the edits between two commits change what a reference is worth, in this project or another."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from gitstate.config import Computed, Declaration, Ref, Tree, masked, references
from gitstate.config.expressions.deferred import LoopItem
from gitstate.sdk import Field, generation
from gitstate.values.compare import MISSHAPEN, forces_replace, same


class _Side(NamedTuple):
    tree: Tree
    declaration: Declaration


class _Question(NamedTuple):
    """Whether an attribute differs between what was referred to then and what is now."""

    then: _Side
    now: _Side
    attribute: str


_Clue = _Question | None  # None is a difference, and a question may lead to one


class EditsUpstream:
    def __init__(
        self, then: Tree, now: Tree, parameters: Collection[str], informed: Callable[[Tree, bool], Tree]
    ) -> None:
        """`informed` tells a tree's lookups which project declares each. It gets whether the tree is the head's."""
        self._then, self._now, self._parameters, self._informed = then, now, parameters, informed
        self._unchanged: set[_Question] = set()

    def reach(self, before: Any, after: Any) -> bool:
        """Whether they change something that a value refers to. How the value itself is written doesn't count."""
        pending, seen = list(filter(None, self._compared(self._then, self._now, before, after))), set[_Question]()
        while pending:
            if (question := pending.pop()) not in seen and question not in self._unchanged:
                seen.add(question)
                for clue in self._answer(question):
                    if clue is None:
                        return True
                    pending.append(clue)
        self._unchanged |= seen
        return False

    def _compared(self, then: Tree, now: Tree, before: Any, after: Any) -> Iterator[_Clue]:
        """References are paired by their place, so a new address is no difference."""
        if isinstance(before, Ref) and isinstance(after, Ref):
            yield from self._references(then, now, before, after)
        elif isinstance(before, Computed) and isinstance(after, Computed) and before.operation == after.operation:
            yield from self._compared(then, now, before.operands, after.operands)
        elif isinstance(before, dict) and isinstance(after, dict):
            for name in before.keys() | after.keys():
                yield from self._compared(then, now, before.get(name), after.get(name))
        elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
            for pair in zip(before, after, strict=True):
                yield from self._compared(then, now, *pair)
        elif before != after and not (isinstance(before, LoopItem) and isinstance(after, LoopItem)):
            yield None

    def _references(self, then: Tree, now: Tree, before: Ref, after: Ref) -> Iterator[_Clue]:
        if (before.kind, before.attribute) != (after.kind, after.attribute):
            yield None
        elif after.kind == "resource":
            if before.name in then.resources and after.name in now.resources:
                yield _Question(_Side(then, then[before.name]), _Side(now, now[after.name]), after.attribute)
        elif after.kind == "provider":
            settings = [tree.providers[ref.name].settings for tree, ref in ((then, before), (now, after))]
            yield from [None] if settings[0].get(after.attribute) != settings[1].get(after.attribute) else ()
        elif before.name != after.name or (after.kind == "parameter" and self._is_given(now, after)):
            yield None

    def _is_given(self, tree: Tree, parameter: Ref) -> bool:
        return tree.owner == self._now.owner and parameter.name in self._parameters

    def _answer(self, question: _Question) -> Iterator[_Clue]:
        then, now = self._declared(question.then, False), self._declared(question.now, True)
        name, was, it = question.attribute, then.declaration, now.declaration
        if was.type is not it.type:
            yield None
            return
        is_renamed = was.address != it.address
        for part, spec in it.type.key.items():
            if not spec.entries or part == name or is_renamed or it.lookup:  # else the same object gets new tags
                yield from self._field(spec, then, now, was.key.get(part), it.key.get(part))
        if was.lookup or it.lookup:  # another project's new object, or one of which no commit says more
            yield from [None] if was.lookup and not (it.lookup or it.adopt) else ()
            return
        output, ignored = it.type.outputs.get(name), {path[0] for path in it.ignore if len(path) == 1}
        sources = output.changes_with if output else (name,)
        is_assigned = name not in it.properties and name not in it.key and not (output and output.from_key)
        if name not in it.properties and name in it.type.hidden(masked(it.properties)):  # it may be sent write-only
            sent = {each: it.type.properties[each].sent_with for each in it.properties}
            sources = (*sources, *(part for each, partner in sent.items() if partner for part in (each, partner)))
        for each in {*was.properties, *it.properties} - ignored:
            spec, values = it.type.properties[each], (was.properties.get(each), it.properties.get(each))
            if each in sources or (is_assigned and _may_replace(spec, *values)):
                yield from self._field(spec, then, now, *values)
            elif spec.generates == name:
                yield from self._compared(then.tree, now.tree, *map(generation, values))

    def _field(self, spec: Field, then: _Side, now: _Side, before: Any, after: Any) -> Iterator[_Clue]:
        if references([before, after]):
            yield from self._compared(then.tree, now.tree, before, after)
        elif not same(spec, *(spec.default if value is None else value for value in (before, after))):
            yield None

    def _declared(self, side: _Side, is_head: bool) -> _Side:
        """For a lookup, the declaration of the project that manages its object, if there is one."""
        tree, declaration = side
        if declaration.lookup and not declaration.producer:
            declaration = self._informed(tree, is_head).resources.get(declaration.address, declaration)
        producer = declaration.producer
        return _Side(producer.tree, producer.declaration) if producer else side


def _may_replace(spec: Field, before: Any, after: Any) -> bool:
    if not callable(spec.immutable):
        return spec.immutable and not (spec.set_once and before is None)
    try:
        return not references([before, after]) and forces_replace(spec, before, after)
    except MISSHAPEN:  # history's values were never held to today's schema
        return False
