"""The blocks that name a state: a root module's own `backend`, and each `terraform_remote_state`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import Any

from gitstate.config.terraform.code import Code, Definition
from gitstate.config.terraform.modules import Module, Modules
from gitstate.config.terraform.states import ANY, DEFAULT_WORKSPACE, Backend, State
from gitstate.config.terraform.syntax import Block, Call, Entry, Expression, List, Reference, Template, Term
from gitstate.config.terraform.written import Written

REMOTE_STATE = "terraform_remote_state"

_LOCAL = re.compile(r"local\.[\w-]+")
_LOOP = re.compile(r"\{\s*for\b")
_DEEPEST = 32


def backend_block(code: Modules) -> Block | None:
    """An override file's takes the place of any other."""
    settings = (block for module, block in code.unnamed("terraform") if not module.call)
    blocks = [each for block in settings for each in block.blocks if each.kind in ("backend", "cloud")]
    return blocks[-1] if blocks else None


def backend_of(code: Modules) -> Backend | None:
    if (block := backend_block(code)) is None:
        return None
    written = {name: value for each in (block, *block.nested("workspaces")) for name, value in each.expressions.items()}
    texts = {name: ANY if value.literal is None else value.literal for name, value in written.items()}
    return Backend(next(iter(block.labels), block.kind), texts, code.folder)


def remote_states(code: Code) -> dict[str, Definition]:
    return {name: each for name, each in code.named("data").items() if each.type == REMOTE_STATE}


class StatesRead:
    """What the blocks read, as far as the code writes that out. `fixed` is as for `Written`."""

    def __init__(self, code: Code, fixed: Mapping[str, Any]) -> None:
        folders = {"path.root": ".", "path.cwd": "."}
        for module in code.modules:
            folders[f"{module.prefix}path.module"] = posixpath.relpath(f"/{module.folder}", f"/{code.folder}")
        self._code, self._fixed = code, {**fixed, **folders}

    def exists(self, definition: Definition) -> bool:
        return Written(self._code, self._fixed).exists(definition) is not False

    def by_instance(self, definition: Definition) -> dict[str | None, State]:
        """By the keys of its `for_each`, or under None if it has none that can be made out."""
        module, loop = definition.module, definition.block.expressions.get("for_each")
        items = self._items(module, self._followed(module, loop)) if loop else {}
        each = f"{module.prefix}each"
        fixed = {key: {f"{each}.key": key, f"{each}.value": value} for key, value in items.items()} or {None: {}}
        return {key: self._state(definition, Written(self._code, self._fixed | more)) for key, more in fixed.items()}

    def _state(self, definition: Definition, written: Written) -> State:
        module, given = definition.module, definition.block.expressions
        kind = self._text(written, module, given["backend"]) if "backend" in given else ANY
        workspace = self._text(written, module, given["workspace"]) if "workspace" in given else DEFAULT_WORKSPACE
        arguments: dict[str, str] = {}
        if "config" in given:
            config = self._followed(module, given["config"])
            if not all(map(_is_mapping, [config, *config.entries("workspaces")])):
                return State(kind, {"": ANY})
            for name in (entry.key for entry in config.all(Entry)):
                arguments[name] = self._text(written, module, next(config.entries(name), config))
        return Backend(kind, arguments, self._code.folder).state(workspace)

    def _items(self, module: Module, loop: Expression) -> dict[str | None, Any]:
        written = Written(self._code, self._fixed)
        if _is_mapping(loop) and _is_flat(loop):
            return dict((written.mapping(module, loop) or {}).items())
        match loop.terms[-1:]:
            case (Call("toset", (List(items),)),) if loop.text.startswith("toset("):
                texts = [item.literal if isinstance(item, Template) else None for item in items]
                return {} if None in texts else {text: text for text in texts}
        return {}

    def _text(self, written: Written, module: Module, expression: Expression) -> str:
        """With `ANY` for each part that can't be made out."""
        if isinstance(whole := written.value(module, expression), str):
            return whole
        expression = self._followed(module, expression)
        last = expression.terms[-1] if expression.terms else None
        is_template = isinstance(last, Template) and len(expression.terms) == 1 + len(last.values)
        if not (isinstance(last, Template) and is_template and expression.text[0] == expression.text[-1] == '"'):
            return ANY
        values = [_term(written, module, each) for each in last.values]
        return "".join(text + value for text, value in zip(last.texts, [*values, ""], strict=True))

    def _followed(self, module: Module, expression: Expression) -> Expression:
        """Through the locals that are only another name for it."""
        for _ in range(_DEEPEST):
            local = self._code.definitions.get(module.prefix + expression.text)
            if local is None or not _LOCAL.fullmatch(expression.text):
                break
            expression = local.block.expressions["value"]
        return expression


def _term(written: Written, module: Module, term: Term | None) -> str:
    if not isinstance(term, Reference) or None in term.steps:
        return ANY
    value = written.value(module, Expression(".".join(map(str, term.steps)), (term,)))
    return value if isinstance(value, str) else ANY


def _is_mapping(expression: Expression) -> bool:
    """Whether it is one pair of braces, with entries that are written out."""
    text = expression.text
    return text.startswith("{") and text.endswith("}") and not _LOOP.match(text)


def _is_flat(mapping: Expression) -> bool:
    return not any(next(mapping.entries(each.key), mapping).all(Entry) for each in mapping.all(Entry))
