"""The files that an expression may read: those that its strings name, or else all that are near."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from gitstate.config.terraform.syntax import Call, Expression, Reference, Template, Term

_LIKE_A_PATH = re.compile(r"[\w./ @+-]*")
_RELATIVE = re.compile(r"[\w.]")
_LOCAL_MODULE = re.compile(r"\.\.?/(?:.*/)?[^./]*")


def paths_read(argument: str, expression: Expression, root: str, module: str) -> set[str]:
    """Files and folders, which need not exist. `root` and `module` are the folders that `path` has."""
    if argument == "source" and _LOCAL_MODULE.fullmatch(expression.literal or ""):
        return set()
    templates = expression.all(Template)
    opened = {call.arguments[0] for call in expression.all(Call) if call.arguments and reads_files(call)}
    interpolated = {value for template in templates for value in template.values}
    named = {call.arguments[0] for call in expression.all(Call) if call.function == "basename" and call.arguments}
    is_computed = not all(map(_says_where, opened)) or not interpolated.union(named).issuperset(_folders(expression))
    paths = {root, module} if is_computed else set()
    for template in templates:
        for folder, written, is_whole in _starts(template):
            path = written if is_whole else written.rpartition("/")[0]
            is_named = folder or path.strip("./") or (written and opened)
            if is_named and (template in opened or _LIKE_A_PATH.fullmatch(written)):
                paths.add(posixpath.join(module if folder == "module" else root, path))
    return paths


def reads_files(call: Call) -> bool:
    return call.function.startswith(("file", "templatefile"))


def _folders(expression: Expression) -> Iterator[Reference]:
    return filter(_folder, expression.reads("path"))


def _folder(term: Term | None) -> str | None:
    """`module` for `path.module`, and so on."""
    match term:
        case Reference(("path", str(name))):
            return name
    return None


def _says_where(path: Term | None) -> bool:
    if not isinstance(path, Template) or not path.is_quoted:
        return False
    return bool(_RELATIVE.match(path.texts[0]) or (not path.texts[0] and path.values and _folder(path.values[0])))


def _starts(template: Template) -> Iterator[tuple[str | None, str, bool]]:
    """Each text that may start a path, with the folder that is put before it, and whether the path ends there."""
    if template.is_quoted:
        yield None, template.texts[0], not template.values
    for number, value in enumerate(template.values, 1):
        if folder := _folder(value):
            written, quote, _ = template.texts[number].removeprefix("/").partition('"')
            yield folder, written, bool(quote) or number == len(template.values)
