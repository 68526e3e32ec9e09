"""The committed file of values that can't be derived, by environment and address. It holds no secret."""

from __future__ import annotations

import hashlib
import json
import posixpath
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.modules import VALUES_FILE as FILE
from gitstate.diagnostics import Failure, Location, error
from gitstate.sdk import Values
from gitstate.terraform.process.plan_json import block_of
from gitstate.terraform.rebuild.state_only.addresses import plain

__all__ = ["CHECK", "FILE", "RERUNS", "Pins", "as_text", "digest", "document_of", "pin_lines"]

FORMAT_VERSION = 1
CHECK = "secret_check"
RERUNS = ("on_commit", "always")  # for triggers that can change with no commit


class Pins:
    """Of one environment, and of those that it takes over. An entry for a glob counts where no exact one does."""

    def __init__(self, code: Code, environments: Sequence[str]) -> None:
        written = document_of(code)["environments"]
        globs = [entries for pattern, entries in written.items() if fnmatchcase(environments[0], pattern)]
        exact = [written.get(name, {}) for name in reversed(environments)]
        listed = [each for entries in (*globs, *exact) for each in entries.items()]
        self.check: str | None = dict(listed).get(CHECK)
        pins = [(name, entry) for name, entry in listed if name != CHECK]
        self._entries = {plain(name): entry for name, entry in pins if entry.keys() != {"reruns"}}
        self._reruns = {block_of(name): entry["reruns"] for name, entry in pins if "reruns" in entry}
        self._own = exact[-1]

    def reruns(self, block: str) -> str | None:
        return self._reruns.get(block)

    def written(self, name: str) -> Values:
        """The environment's own entry under just this name."""
        entry: Values = self._own.get(name, {})
        return entry

    def at(self, addresses: Iterable[str]) -> Values:
        """The entry of the first that has one."""
        return next((self._entries[address] for address in addresses if address in self._entries), {})


def document_of(code: Code) -> dict[str, Any]:
    try:
        return _parsed(code.pins)
    except ValueError as problem:
        where = Location(posixpath.join(code.folder, FILE), getattr(problem, "lineno", None))
        remedy = "Mend it, or restore it from git: objects may be named by its values."
        raise Failure(error("values_file", f"{FILE} can't be read: {problem}.", remedy, where)) from None


def digest(arguments: Values) -> str:
    return hashlib.sha256(json.dumps(arguments, sort_keys=True).encode()).hexdigest()[:16]


def as_text(value: object) -> object:
    """Terraform converts between numbers and text, so a `keepers` entry of 2 is that of "2"."""
    if isinstance(value, dict):
        return {name: as_text(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(as_text, value))
    return value if isinstance(value, str) else repr(value).lower().removesuffix(".0")


def pin_lines(code: Code, environment: str, name: str, entry: object) -> str:
    """For a remedy."""
    line = f"{json.dumps(name, ensure_ascii=False)}: {json.dumps(entry, ensure_ascii=False)}"
    if code.pins:
        instead = ", in place of its entry" * (name in document_of(code)["environments"].get(environment, ()))
        return f'this in {FILE}, under "environments" and {json.dumps(environment)}{instead}:\n  {line}'
    start = f'{{"format_version": {FORMAT_VERSION}, "environments": {{{json.dumps(environment)}: {{'
    return f"this as {FILE}, beside the code:\n  {start}\n    {line}\n  }}}}}}"


@lru_cache(maxsize=32)
def _parsed(text: str) -> dict[str, Any]:
    if not text:
        return {"format_version": FORMAT_VERSION, "environments": {}}
    try:
        document = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_once_each)
    except RecursionError:
        raise ValueError("it nests too deep") from None
    if not isinstance(document, dict) or document.get("format_version") != FORMAT_VERSION:
        raise ValueError(f"this release of gitstate reads `format_version` {FORMAT_VERSION}")
    environments = document.get("environments")
    if len(document) > 2 or not isinstance(environments, dict):
        raise ValueError("it must have `format_version`, a mapping of `environments`, and nothing else")
    for environment, entries in environments.items():
        if not isinstance(entries, dict):
            raise ValueError(f"the environment {environment!r} is not a mapping")
        for name, entry in entries.items():
            if isinstance(entry, dict) and entry.get("reruns", RERUNS[0]) not in RERUNS:
                raise ValueError(f"the `reruns` of {name!r} in {environment!r} must be {' or '.join(RERUNS)}")
            if not (isinstance(entry, str) if name == CHECK else _is_entry(entry)):
                raise ValueError(f"{name!r} in {environment!r} is not a pin, such as `arguments` with a `value`")
            if name != CHECK and not _is_address(name):
                raise ValueError(f"{name!r} in {environment!r} is not the address of a resource")
    return document


def _is_address(name: str) -> bool:
    try:
        return bool(plain(name)) and block_of(plain(name)) == block_of(name)
    except (SyntaxError, ValueError):  # of a key
        return False


def _is_entry(entry: object) -> bool:
    match entry:
        case {"reruns": _, **more}:
            return not more or (more.keys() == {"ran"} and _is_entry(more))
        case {"arguments": dict(), "value": str() | int() | list(), **more}:
            return not more
        case {"derived_from": [str(), str()], **more} | {"ran": str(), **more}:
            return not more
    return False


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f"it has {max(names, key=names.count)!r} twice")
    return mapping
