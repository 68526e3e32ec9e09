"""What a value takes from where the repository lies on this machine, through `path.cwd` or `abspath`.

Below the repository's top, a folder has one name in every clone. The top's name is the clone's own, and the rest of a
full path is the machine's.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from gitstate.config.terraform.code import LOOPS, Code, Traced
from gitstate.config.terraform.files_read import reads_files
from gitstate.config.terraform.syntax import Call, Expression, List, Reference, Template, Term

FULL_PATH = "the full path of a folder"
CLONE_NAME = "the name of this clone's folder"

_SOMEWHERE = "\0"  # in place of a path from the repository's top: a value with some full path in it
_OPENING = frozenset({"archive_file", "external", "local_file", "local_sensitive_file", "sops_file"})
_PLACES = ("/one/a", "/another/place/b")
_DEEPEST = 100


def machine_paths(code: Code, name: str, attributes: frozenset[str] | None) -> set[str]:
    """Which of `FULL_PATH` and `CLONE_NAME` some attributes may be made of."""
    traced = code.trace(name, attributes)
    if not any(_starts_path(term) for each in traced for term in each.expression.terms):
        return set()
    flow, fed = _Flow(code), {other for each in traced for other in code.feeding(each)}
    if [path for each in traced if each not in fed or each.argument in LOOPS for path in flow.paths(each)]:
        flow.causes.add(FULL_PATH)
    return flow.causes


def _starts_path(term: Term) -> bool:
    return (isinstance(term, Call) and term.function == "abspath") or getattr(term, "steps", ()) == ("path", "cwd")


class _Flow:
    """Follows each full path outwards through the expressions around it, until a function has used it up."""

    def __init__(self, code: Code) -> None:
        self._code, self._depth = code, 0
        self._paths: dict[Traced, set[str]] = {}
        self.causes: set[str] = set()

    def paths(self, traced: Traced) -> set[str]:
        """Those that are left in its value."""
        if self._depth > _DEEPEST:
            return {_SOMEWHERE}
        if traced not in self._paths:
            self._paths[traced] = set()
            self._depth += 1
            left = set(self._left(traced))
            self._depth -= 1
            block = self._code.definitions[traced.definition].block
            self._paths[traced] = set() if block.kind == "data" and block.labels[0] in _OPENING else left
        return self._paths[traced]

    def _left(self, traced: Traced) -> Iterator[str]:
        holding: dict[Term | None, set[str]] = {}
        for term in traced.expression.terms:
            if isinstance(term, Reference):
                holding[term] = self._read(traced, term)
            elif isinstance(term, Template):
                inside = {path for value in term.values for path in holding.pop(value, ())}
                holding[term] = {_joined(path, term) for path in inside}
            elif isinstance(term, List):
                holding[term] = {_SOMEWHERE for item in term.items for _ in holding.pop(item, ())}
            elif isinstance(term, Call) and reads_files(term) and term.arguments:
                holding.pop(term.arguments[0], None)
            elif isinstance(term, Call):
                inside = {path for argument in term.arguments for path in holding.pop(argument, ())}
                holding[term] = self._called(traced, term, inside)
        for held, paths in holding.items():
            is_whole = held is traced.expression.terms[-1] and not re.search(r"[?\[]", traced.expression.text)
            yield from paths if is_whole else (_SOMEWHERE for _ in paths)

    def _read(self, traced: Traced, reference: Reference) -> set[str]:
        if reference.steps == ("path", "cwd"):
            return {self._code.folder or "."}
        alone = traced._replace(expression=Expression("", (reference,)))
        return {path for other in self._code.feeding(alone) for path in self.paths(other)}

    def _called(self, traced: Traced, call: Call, inside: set[str]) -> set[str]:
        first = call.arguments[0] if call.arguments else None
        if call.function == "abspath":
            return inside or self._absolute(traced, first)
        if _SOMEWHERE in inside or any(path.partition("/")[0] == ".." for path in inside):
            return {_SOMEWHERE}
        if call.function == "basename":
            self.causes |= {CLONE_NAME} if "." in inside else set()
            return set()
        if call.function == "dirname":
            return {posixpath.normpath(f"{path}/..") for path in inside}
        if call.function == "regex" and isinstance(first, Template) and first.literal:
            return {_SOMEWHERE for path in inside if not _matches_below_the_top(first.literal, path)}
        return {_SOMEWHERE for _ in inside}

    def _absolute(self, traced: Traced, relative: Term | None) -> set[str]:
        root, module = self._code.folder or ".", self._code.definitions[traced.definition].module.folder or "."
        match relative:
            case Reference(("path", "root" | "module" as which)):
                return {module if which == "module" else root}
            case Template(("", _), (Reference(("path", "root" | "module" as which)),)):
                return {_joined(module if which == "module" else root, relative)}
            case Template((text,)):
                return set() if text.startswith("/") else {posixpath.normpath(f"{root}/{text}")}
        return {_SOMEWHERE}


def _joined(path: str, template: Template) -> str:
    match template.texts:
        case ("", rest) if path != _SOMEWHERE and rest[:1] in ("", "/"):
            return posixpath.normpath(path + rest)
    return _SOMEWHERE


def _matches_below_the_top(pattern: str, path: str) -> bool:
    try:
        found = [re.search(pattern, posixpath.normpath(f"{place}/{path}")) for place in _PLACES]
    except re.error:
        return False
    return all(found) and len({each.groups() or each[0] for each in found if each}) == 1
