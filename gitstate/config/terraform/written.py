"""The text that an argument comes to, where the code writes it out: by itself, or through variables and locals."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.modules import Definition, Module
from gitstate.config.terraform.syntax import Call, Entry, Expression, List, Reference, Template, Term

_PATH = re.compile(r'[\w-]+(?:\.[\w-]+|\["[^"]*"\])*')
_SWITCH = re.compile(r"(!?)(\S+) \? (\d+) : (\d+)")
_DEEPEST = 32

_Place = tuple[Module, Expression]


class Written:
    """`fixed` has the values that no file of the code gives, by names such as `var.vpc_id`. None is "can't tell"."""

    def __init__(self, code: Code, fixed: Mapping[str, Any]) -> None:
        self._code, self._fixed = code, fixed

    def value(self, module: Module, expression: Expression, depth: int = 0) -> Any:
        """Text, or one of `fixed` as it is."""
        last = expression.terms[-1] if expression.terms else None
        if isinstance(last, Reference) and _PATH.fullmatch(expression.text):
            return self._term(module, last, depth)
        if isinstance(last, Template) and expression.text[0] == expression.text[-1] == '"':
            is_whole = len(expression.terms) == 1 + len(last.values)
            return self._term(module, last, depth) if is_whole else None
        return {"true": True, "false": False}.get(expression.text)

    def only_item(self, module: Module, expression: Expression) -> Any:
        """Of a list that has one."""
        match expression.terms[-1:]:
            case (List((item,)),) if expression.text.startswith("["):
                return self._term(module, item, 0)
        return None

    def mapping(self, module: Module, expression: Expression, depth: int = 0) -> dict[str, Any] | None:
        """Its entries, each None unless it is written out. A `merge` gives those of the parts that are."""
        last = expression.terms[-1] if expression.terms else None
        if isinstance(last, Reference) and _PATH.fullmatch(expression.text):
            return self._entries(module, last, depth)
        merged = last.arguments if isinstance(last, Call) and expression.text.startswith("merge(") else None
        if merged is None and not expression.text.startswith("{"):
            return None
        found: dict[str, Any] = {}
        for term in expression.terms:
            if isinstance(term, Entry):
                found[term.key] = self.value(module, next(expression.entries(term.key), expression), depth)
            elif isinstance(term, Reference) and term in (merged or ()):
                found |= self._entries(module, term, depth) or {}
        return found

    def exists(self, definition: Definition) -> bool | None:
        """Whether it has any instance, as far as a `count` that is a number or a switch shows."""
        block, module = definition.block, definition.module
        outer = self.exists(self._code.definitions[module.call]) if module.call else True
        count = block.arguments.get("count", "" if "for_each" in block.arguments else "1")
        if (switch := _SWITCH.fullmatch(count)) and (tests := block.expressions["count"].all(Reference)):
            test = self._term(module, tests[0], 0) if _PATH.fullmatch(switch[2]) else None
            count = switch[3 if test != bool(switch[1]) else 4] if isinstance(test, bool) else ""
        own = bool(int(count)) if count.isdecimal() and len(count) < 10 else None
        return False if False in (own, outer) else own and outer

    def _term(self, module: Module, term: Term | None, depth: int) -> Any:
        if isinstance(term, Template):
            values = [self._term(module, each, depth) for each in term.values]
            if term.texts == ("", ""):
                return values[0]
            is_text = term.is_quoted and all(isinstance(each, str) for each in values)
            return "".join(a + b for a, b in zip(term.texts, [*values, ""], strict=True)) if is_text else None
        if not isinstance(term, Reference) or None in term.steps:
            return None
        if (name := module.prefix + ".".join(map(str, term.steps))) in self._fixed or term.steps[0] == "terraform":
            return self._fixed.get(name.removeprefix(module.prefix) if term.steps[0] == "terraform" else name)
        if len(term.steps) == 3:
            return (self._entries(module, Reference(term.steps[:2]), depth) or {}).get(str(term.steps[2]))
        place = self._source(module, term, depth)
        return place and self.value(*place, depth + 1)

    def _entries(self, module: Module, reference: Reference, depth: int) -> dict[str, Any] | None:
        if (name := module.prefix + ".".join(map(str, reference.steps))) in self._fixed:
            return self._fixed[name] if isinstance(self._fixed[name], dict) else None
        place = self._source(module, reference, depth)
        return place and self.mapping(*place, depth + 1)

    def _source(self, module: Module, reference: Reference, depth: int) -> _Place | None:
        """Where a variable or a local gets its value."""
        kind, *names = reference.steps
        definition = self._code.definitions.get(f"{module.prefix}{kind}.{names[0]}") if len(names) == 1 else None
        if definition is None or kind not in ("var", "local") or depth > _DEEPEST:
            return None
        call = self._code.definitions[module.call] if module.call else None
        given = call.block.expressions if call else self._code.values
        if kind == "var" and names[0] in given:
            return call.module if call else module, given[str(names[0])]
        own = definition.block.expressions.get("default" if kind == "var" else "value")
        return (module, own) if own else None
