"""Takes out what may be a secret. The output is meant to be committed.

A value stays only if its provider calls it plain, or all are asked for. Even then it must not look like a secret.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from gitstate.config import provider_named
from gitstate.config.schemas.places import Forms, forms_at, forms_of, is_document, kinds_of
from gitstate.sdk import UNKNOWN, ResourceType, Values
from gitstate.values.inputs import Inputs

Path = tuple[str | int, ...]

_SCRIPTS = ("user_data",)
_VARIABLES = re.compile(r"(?:^|_)(?:env|environment|variables)$")
_WORD = (
    r"(?:passw(?:or)?d|passphrase|(?<![a-z])(?:pass|pwd)|secret|token|credentials?|authorization"
    r"|(?:api|access|private|secret)[_.-]?key)"
)
_SECRET_NAME = re.compile(rf"{_WORD}$", re.IGNORECASE)
# A name that a person gave, such as /shop/password/prod, may have the word anywhere. SECRET_ARN only points to one.
_SECRET_LABEL = re.compile(rf"{_WORD}(?![a-z])(?!.*(?<![a-z])(?:arn|id|name|length|ttl|endpoint)$)", re.IGNORECASE)
SECRET_TEXT = re.compile(
    rf"""PRIVATE\ KEY----- | ://[^\s/:@]*:[^\s/@]+@
    | hooks\.slack\.com/services/ | \b(?:xox[abp]-|gh[opsu]_|github_pat_|glpat-|sk_live_|sk-proj-|sk-ant-)[\w-]{{10}}
    | \bAKIA[A-Z0-9]{{16}}\b | \beyJ[\w-]{{10,}}\.eyJ
    | (?i: {_WORD}=[^\s&;$] | {_WORD}"\s*:\s*"[^"$] | {_WORD}:[ ]+[^\s$]\S*\s*$ )""",
    re.VERBOSE | re.MULTILINE,
)


class Sieve:
    """For the objects of one type."""

    def __init__(self, kind: type[ResourceType], inputs: Inputs, all_values: bool) -> None:
        self._kind, self._inputs, self._all_values = kind, inputs, all_values

    def passes_key(self, key: Values) -> bool:
        if any(looks_secret(value, self._inputs) for value in key.values()):
            return False
        return self._all_values or is_plain_key(self._kind, key)

    def without_secrets(self, properties: Values, key: Values) -> tuple[dict[str, Any], list[Path]]:
        """The properties without such values, and where those were.

        A document goes whole, since one that has lost a part, such as a policy's condition, means something else.
        """
        paths: list[Path] = []

        def cleaned(value: Any, path: Path, forms: Forms, around: Values) -> Any:
            if isinstance(value, list):
                return [cleaned(item, (*path, n), forms_at(forms, n), {}) for n, item in enumerate(value)]
            if not isinstance(value, dict):
                return value
            kept = {}
            for name, item in value.items():
                inner = forms_at(forms, name) if path else forms_of(self._kind.properties[name].schema)
                place, count = (*path, name), len(paths)
                is_out = self._is_out(key, place, inner, item, {**around, **value})
                rest = None if is_out else cleaned(item, place, inner, {})
                if is_out or (len(paths) > count and is_document(inner)):
                    paths[count:] = [place]
                else:
                    kept[name] = rest
            return kept

        return cleaned(dict(properties), (), [], key), paths

    def with_blanks(self, name: str, value: Any, key: Values) -> Any:
        """A property that its type can't do without, with `UNKNOWN` for each value in it that may be a secret."""

        def blanked(value: Any, path: Path, forms: Forms, is_out: bool) -> Any:
            if isinstance(value, list):
                return [blanked(item, (*path, n), forms_at(forms, n), is_out) for n, item in enumerate(value)]
            if not isinstance(value, dict):
                return UNKNOWN if is_out and not _is_closed(value, forms) else value
            places = {entry: ((*path, entry), forms_at(forms, entry)) for entry in value}
            return {
                entry: blanked(item, *places[entry], is_out or self._is_out(key, *places[entry], item, value))
                for entry, item in value.items()
            }

        forms = forms_of(self._kind.properties[name].schema)
        return blanked(value, (name,), forms, self._is_out(key, (name,), forms, value, key))

    def _is_out(self, key: Values, path: Path, forms: Forms, value: Any, siblings: Values) -> bool:
        if isinstance(value, str) and _is_closed(value, forms):  # whatever its name, as in `access_token: minutes`
            return False
        # In a pair such as {name: X-Token, value: ...}, the name is what tells.
        label = str(siblings.get("name", "") if path[-1] == "value" else path[-1])
        is_labelled = path[-1] == "value" and isinstance(value, str) and value and _SECRET_LABEL.search(label)
        if is_labelled or _is_suspect(label, value, self._inputs):
            return True
        if self._all_values:
            return False
        names = tuple(step for step in path if isinstance(step, str))
        verdicts = {_is_plain(self._kind, key, each) for each in _open_places(value, names, forms)}
        return verdicts == {False}


def is_plain_key(kind: type[ResourceType], key: Values) -> bool:
    return all(_is_plain(kind, key, (name,)) for name in key)


def _is_plain(kind: type[ResourceType], key: Values, names: tuple[str, ...]) -> bool:
    provider = provider_named(kind.name.partition(".")[0])
    return provider is not None and provider.is_plain(kind, key, names)


def _open_places(value: Any, names: tuple[str, ...], forms: Forms) -> Iterator[tuple[str, ...]]:
    """The names that lead to each part of a value which could be anything."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _open_places(item, (*names, name), forms_at(forms, name))
    elif isinstance(value, list):
        for item in value:
            yield from _open_places(item, names, forms_at(forms, 0))
    elif not _is_closed(value, forms):
        yield names


def _is_closed(value: Any, forms: Forms) -> bool:
    if value is None or value == "" or isinstance(value, bool):
        return True
    is_choice = any(value in form.get("enum", ()) or value == form.get("const") for form in forms)
    return is_choice or (isinstance(value, int | float) and bool(kinds_of(forms) & {"integer", "number"}))


def looks_secret(value: Any, inputs: Inputs) -> bool:
    """For text, or a list of it."""
    if isinstance(value, list):
        return any(looks_secret(item, inputs) for item in value)
    return isinstance(value, str) and bool(SECRET_TEXT.search(value) or inputs.secrets_in(value))


def _is_suspect(label: str, value: Any, inputs: Inputs) -> bool:
    if not value:
        return False
    if isinstance(value, str) and (label in _SCRIPTS or _SECRET_NAME.search(label)):
        return True
    return bool(isinstance(value, dict | list) and _VARIABLES.search(label)) or looks_secret(value, inputs)
