"""Works out expressions as far as the commit allows, and defers the rest."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config import limits
from gitstate.config.expressions import filters, syntax
from gitstate.config.expressions.attributes import is_text_name
from gitstate.config.expressions.cells import BROKEN, Cells
from gitstate.config.expressions.deferred import Computed, LoopItem, Ref, leaves, not_a_list, references
from gitstate.config.expressions.file_functions import FileFunctions, beside
from gitstate.config.expressions.lists import check_part, is_items, list_behind
from gitstate.config.expressions.operations import OPERATIONS, condition
from gitstate.config.expressions.syntax import Expression
from gitstate.config.problems import Absent, Problem, Problems, Reported
from gitstate.config.values import Deferred, View, as_text, not_a_value, settled
from gitstate.config.yaml.document import Node

Names = Mapping[str, Any]

_ONLY = {
    "each": "in a resource, module or provider that has `for_each`",
    "inputs": "in a module",
    "item": "inside `map(...)` or `select(...)`",
    "args": "in a template that was given a mapping",
}


class NotStatic(Problem):
    """A deferred value where the commit alone must decide."""

    def __init__(self, what: str, refs: frozenset[Ref]) -> None:
        first = min(refs, key=str)
        remedy = "Use values that are written in the commit, so that it always means the same objects."
        if first.kind == "provider" and not first.fact:
            remedy = f"Set `{first.attribute}` under `providers.{first.name}`."
        elif first.fact and first.fact.varies and what == "`for_each`":
            remedy = f"Loop over positions, as in `for_each: {{a: 0, b: 1}}`, and use `{first}[each.value]`."
        elif is_items(first):
            remedy = "`lookup: all` is for properties and outputs. Write the names out, with a `lookup: true` for each."
        elif first.kind == "resource" and what == "`for_each`":
            remedy = "Loop over names that config gives (`mapping | keys`, or a looped resource), then index by them."
        super().__init__("not_static", f"{what} can't use `{first}`, which only a run knows.", remedy)
        self.refs = refs


@dataclass(frozen=True, slots=True)
class _Context:
    names: Names
    node: Node
    loops: int = 0
    in_template: bool = False


class Evaluator:
    def __init__(self, file_functions: FileFunctions, problems: Problems, budget: limits.Budget) -> None:
        self.problems = problems
        self.budget = budget
        self.cells = Cells(problems, budget)
        self._file_functions = file_functions
        self._paid: set[str] = set()
        self.paid_once = 0  # steps

    def value(self, node: Node, names: Names) -> Any:
        """A node's data with its expressions worked out. Each one that fails is noted, and gives `BROKEN`."""
        value, depth = node.value, self.cells.depth
        self.cells.depth += 1
        try:
            self.budget.spend(1, len(value) if isinstance(value, str) else 0)
            if isinstance(value, dict):
                value = self._mapping(node, names)
            elif isinstance(value, list):
                value = [self.value(node[position], names) for position in range(len(value))]
            elif isinstance(value, str) and "${{" in value:
                value = self._text(value, _Context(names, node))
        except Problem as problem:
            self.problems.add(problem, node.location, self.cells.address)
            value = BROKEN
        except Reported:
            value = BROKEN
        self.cells.depth = depth
        return value

    def _mapping(self, node: Node, names: Names) -> Any:
        mapping: dict[Any, Any] = {}
        for written in node.value:
            child, name = node[written], written
            self.budget.spend(1, len(written))
            if "${{" in written:
                try:
                    name = _as_key(self._text(written, _Context(names, child)))
                except Problem as problem:
                    problem.location = problem.location or child.location
                    raise
            if name in mapping:
                message = f"`{written if isinstance(name, Deferred) else name}` is given twice."
                raise Problem("duplicate_key", message, "Make the names differ.", child.location)
            mapping[name] = self.value(child, names)
        if not any(isinstance(name, Deferred) for name in mapping):
            return mapping
        return self._defer("to_mapping", [[list(pair) for pair in mapping.items()]], _Context(names, node))

    def _text(self, text: str, context: _Context) -> Any:
        parts: list[Any] = list(syntax.split(text))
        whole = len(parts) == 3 and parts[0] == parts[2] == "" and not context.in_template
        line = context.node.line
        for position in range(1, len(parts), 2):
            source = parts[position]
            if source not in self._paid and not syntax.is_path(source):
                self._paid.add(source)
                self.paid_once += (steps := 4 * len(source))
                self.budget.spend(steps)
            if context.in_template:
                context.node.line = line + parts[position - 1].count("\n")
                line = context.node.line + source.count("\n")
            expression = syntax.parse(source)
            self.cells.depth += expression.depth
            parts[position] = self._evaluate(expression, context)
            self.cells.depth -= expression.depth
        if whole:
            self.budget.measure(parts[1])
            return parts[1]
        return self._concatenate(parts, context)

    def _evaluate(self, expression: Expression, context: _Context) -> Any:
        self.budget.spend(1)
        match form := expression.form:
            case "constant":
                return expression.value
            case "name":
                if (name := expression.value) not in context.names:
                    code = "no_each" if name == "each" else "unknown_name"
                    where = f"exists only {_ONLY[name]}" if name in _ONLY else "can't be used here"
                    raise Problem(code, f"`{name}` {where}.", "See docs/expressions.md for what each place sees.")
                return context.names[name]
            case "index":
                return self._index(expression, context, forgiving=False)
            case "if" | "and" | "or":
                return self._choose(expression, context)
            case "default":
                return self._default(*expression.operands, context=context)
            case "map" | "select":
                return self._loop(expression, context)
        operands = [self._evaluate(operand, context) for operand in expression.operands]
        match form:
            case "list":
                return operands
            case "mapping":
                pairs = [[_as_key(name), value] for name, value in zip(operands[::2], operands[1::2], strict=True)]
                if any(isinstance(name, Deferred) for name, _ in pairs):
                    return self._defer("to_mapping", [pairs], context)
                return filters.to_mapping(pairs)
            case "~":
                return self._concatenate(operands, context)
            case "not in":
                return self._apply("not", [self._apply("in", operands, context)], context)
            case "file" | "file_base64" | "template" | "archive":
                return self._read(form, operands, context)
        return self._apply(form, operands, context)

    def _index(self, expression: Expression, context: _Context, forgiving: bool) -> Any:
        subject, part = expression.operands
        if subject.form == "index":
            self.budget.spend(2)
            value = self._index(subject, context, forgiving)
        else:
            value = self._evaluate(subject, context)
        name = self._evaluate(part, context)
        if isinstance(value, View):
            value = value.part(as_text(static(name, f"A name in `{value.label}`")))
        elif isinstance(value, Ref) and value.has_parts and type(name) in (str, int) and not forgiving:
            value = replace(value, name=f"{value.name}[{json.dumps(name)}]")
        elif isinstance(value, Deferred) or isinstance(name, Deferred):
            check_part(value, name)
            value = self._defer("index_or_null" if forgiving else "index", [value, name], context)
        elif forgiving:
            value = filters.index_or_null(value, name)
        elif value is None and subject.form == "index" and subject.operands[0].value in ("resources", "modules"):
            message = f"`{subject.operands[1].value or 'This'}` is switched off by its `when`, so it has no `{name}`."
            raise Absent("switched_off", message, "Add `| default(null)`, or give this the same `when`.")
        else:
            value = filters.index(value, name)
        if value is BROKEN:
            raise Reported
        return value

    def _choose(self, expression: Expression, context: _Context) -> Any:
        form, operands = expression.form, expression.operands
        test = condition(form, self._evaluate(operands[0], context))

        def branch(taken: bool) -> Any:
            if form == "if":
                return self._evaluate(operands[1 if taken else 2], context)
            if taken == (form == "or"):
                return taken
            right = condition(form, self._evaluate(operands[1], context))
            return self._defer("if", [right, True, False], context) if isinstance(right, Deferred) else right

        if isinstance(test, Deferred):
            return self._defer("if", [test, branch(True), branch(False)], context)
        return branch(test)

    def _default(self, subject: Expression, fallback: Expression, *, context: _Context) -> Any:
        if subject.form == "index":
            value = self._index(subject, context, forgiving=True)
        else:
            value = self._evaluate(subject, context)
        if not isinstance(value, Deferred):
            return self._evaluate(fallback, context) if value is None else value
        for ref in sorted(references(value), key=str):
            if ref.kind in ("secret", "parameter"):
                rule = (
                    "An unset parameter keeps the live value" if ref.kind == "parameter" else "A run needs its secrets"
                )
                raise Problem("bad_default", f"`default` can't be applied to `{ref}`.", f"{rule}. Remove `default`.")
        otherwise = self._evaluate(fallback, context)
        if isinstance(value, Ref) and (value.kind, value.attribute) == ("resource", "id"):
            return value  # never null, so it may still stand in a key
        return self._defer("default", [value, otherwise], context)

    def _loop(self, expression: Expression, context: _Context) -> Any:
        subject, body = expression.operands
        items = self._evaluate(subject, context)
        names = dict(context.names)
        inner = replace(context, names=names, loops=context.loops + 1)
        results: Any
        if isinstance(items, Deferred):
            names["item"] = LoopItem(context.loops, references(items), list_behind(items))
            results = self._defer("map", [items, context.loops, self._evaluate(body, inner)], context)
        elif isinstance(items, list):
            results = []
            for item in items:
                if item is BROKEN:
                    raise Reported
                names["item"] = item
                results.append(self._evaluate(body, inner))
        else:
            raise not_a_list(items)
        if expression.form == "map":
            return results
        if isinstance(results, list) and not any(isinstance(flag, Deferred) for flag in results):
            return filters.chosen(items, results)
        return self._defer("chosen", [items, results], context)

    def _concatenate(self, operands: list[Any], context: _Context) -> Any:
        """One flat list of parts, so that the same text compares equal however it was put together."""
        self.budget.measure(operands)
        parts: list[Any] = []
        texts: list[str] = []
        for operand in operands:
            for part in operand.operands if isinstance(operand, Computed) and operand.operation == "~" else [operand]:
                if isinstance(part, Deferred):
                    parts += ["".join(texts), part]
                    texts = []
                else:
                    texts.append(as_text(part))
        return self._defer("~", [*parts, "".join(texts)], context) if parts else "".join(texts)

    def _apply(self, name: str, operands: list[Any], context: _Context) -> Any:
        operation = OPERATIONS[name]
        operands = operation.accept(name, operands)
        if name in ("==", "!=") and None in operands and not any(isinstance(o, Deferred) for o in operands):
            return (operands[0] is operands[1]) == (name == "==")  # also asks whether a resource is switched off
        if name in ("in", "contains"):
            whole, part = operands if name == "contains" else operands[::-1]
            if isinstance(whole, dict) and not isinstance(part, Deferred):
                return filters.contains(whole, part)
        if any(isinstance(operand, Deferred) for operand in operands):
            return self._defer(name, operands, context)
        if operation.reads != "top":
            size = self.budget.measure(operands)
            if operation.reads == "all" and (size.deferred or size.view) and not _shape_decides(name, operands[0]):
                return self._defer(name, operands, context)
        return operation.run(operands, self.budget)

    def _defer(self, name: str, operands: list[Any], context: _Context) -> Computed:
        self.budget.spend(10)
        size = self.budget.measure(operands)
        if size.view:
            raise not_a_value(size.view)
        if any(leaf is BROKEN for leaf in leaves(operands)):
            raise Reported
        return Computed(name, operands, references(operands), size, context.node.location)

    def _read(self, function: str, operands: list[Any], context: _Context) -> Any:
        path = beside(context.node.file, as_text(static(operands[0], f"The path of `{function}`")))
        if function == "file_base64":
            return self._file_functions.encoded(path)
        if function != "template":
            return self._file_functions.text(path) if function == "file" else self._file_functions.archive(path)
        if context.in_template:
            raise Problem("nested_template", "A template can't use `template`.", "Pass the text in as an argument.")
        names = {name: value for name, value in context.names.items() if name != "item"}
        if operands[1:]:
            names["args"] = OPERATIONS["keys"].accept("template", operands[1:])[0]
        text, node = self._file_functions.text(path), Node(None, path, 1, context.node.commit)
        try:
            return self._text(text, _Context(names, node, context.loops, in_template=True))
        except Problem as problem:
            problem.location = problem.location or node.location
            raise


def _as_key(name: Any) -> Any:
    """A plan shows a mapping's keys, so one may wait only for an attribute that is never hidden."""
    refs = references(name) if isinstance(name, Deferred) else ()
    if refs and all(ref.kind in ("resource", "provider") and not ref.hidden for ref in refs):
        return name
    return as_text(static(name, "A mapping's key"))


def _shape_decides(name: str, items: Any) -> bool:
    """Whether a filter's result is the same whatever the deferred items turn out to be."""
    if name == "flatten":
        return all(_shape_decides(name, i) if isinstance(i, list) else _is_no_list(i) for i in items)
    if name == "compact":
        return all(not isinstance(i, Deferred) or (isinstance(i, Ref) and i.attribute == "id") for i in items)
    if name == "to_mapping":
        return not any(isinstance(p[0] if isinstance(p, list) and p else p, Deferred) for p in items)
    return False


def _is_no_list(value: Any) -> bool:
    if isinstance(value, Ref):
        return value.kind != "resource" or is_text_name(value.resource_type, value.attribute)
    return value.operation == "~" if isinstance(value, Computed) else not isinstance(value, Deferred)


def static(value: Any, what: str) -> Any:
    """The value, provided that the commit alone determines it."""
    if refs := references(value):
        raise NotStatic(what, refs)
    if any(leaf is BROKEN for leaf in leaves(value)):
        raise Reported
    return value


def static_data(value: Any, what: str) -> Any:
    return settled(static(value, what))
