"""What a run is given besides its commits: parameters and secrets."""

from __future__ import annotations

import base64
import copy
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from gitstate.config import KEEP, Ref, leaves
from gitstate.diagnostics import Diagnostic, Finding
from gitstate.sdk import UNKNOWN
from gitstate.values.symbols import symbol

SECRET_PREFIX = "GITSTATE_SECRET_"
HIDDEN = "(sensitive)"
_SHORTEST_DERIVED = 4  # shorter pieces would blank out ordinary words
_DISTINCTIVE = 8  # text this long doesn't turn up by chance
_CUT = re.compile(r"""\.\.|…|["'`]|$""", re.MULTILINE)


Scrubbable = TypeVar("Scrubbable", Diagnostic, Finding, Diagnostic | Finding)


class Inputs:
    def __init__(self, parameters: Mapping[str, str], environ: Mapping[str, str]) -> None:
        self.parameters = parameters
        # A CI host passes a secret that it doesn't have, or withholds from a fork, as empty text.
        self._secrets = {name: value for name, value in environ.items() if name.startswith(SECRET_PREFIX) and value}
        self._hidden = set(self._secrets.values())
        self._attributes: dict[str, frozenset[str]] = {}

    def without_parameters(self) -> Inputs:
        other = copy.copy(self)
        other.parameters = {}
        return other

    def value(self, ref: Ref) -> Any:
        if ref.kind == "parameter":
            return self.parameters.get(ref.name, KEEP)
        return self._secrets.get(SECRET_PREFIX + ref.name, UNKNOWN)

    def secrets_in(self, value: Any) -> set[str]:
        """The names of those of this run's secrets that a value holds."""
        telling = ((name, secret.strip()) for name, secret in self._secrets.items())
        return {n for n, secret in telling if len(secret) >= _DISTINCTIVE and any(secret in t for t in texts(value))}

    def is_secret(self, text: str) -> bool:
        """Whether it is one of this run's, however short."""
        return any(text.strip() == secret.strip() for secret in self._secrets.values())

    def holds_secret(self, value: Any) -> bool:
        """Whether a value has a copy of anything hidden in it."""
        telling = [hidden for hidden in self._hidden if len(hidden) >= _DISTINCTIVE]
        return any(text in self._hidden or any(hidden in text for hidden in telling) for text in texts(value))

    def hide(self, value: Any) -> None:
        scalars = (leaf for leaf in leaves(value) if isinstance(leaf, str | int | float) and not isinstance(leaf, bool))
        self._hidden.update([text for text in map(str, scalars) if len(text) >= _SHORTEST_DERIVED])

    def hide_attributes(self, address: str, names: frozenset[str]) -> None:
        self._attributes[address] = names

    def is_hidden(self, ref: Ref) -> bool:
        if ref.kind == "resource" and ref.name in self._attributes:
            return ref.attribute in self._attributes[ref.name]
        return ref.hidden

    def scrub(self, text: str) -> str:
        lowered = text.lower()
        forms = {form for hidden in list(self._hidden) for form in echoes(hidden)}
        present = {form for form in forms if form.lower() in lowered}
        present.update(start for form in forms for start in _cut_short(form.lower(), lowered))
        patterns = [
            re.escape(form) if len(form) >= _SHORTEST_DERIVED else rf"(?<!\w){re.escape(form)}(?!\w)"
            for form in sorted(present, key=len, reverse=True)
        ]
        return re.sub("|".join(patterns), HIDDEN, text, flags=re.IGNORECASE) if patterns else text

    def scrubbed(self, problem: Scrubbable) -> Scrubbable:
        return problem.scrubbed(self.scrub)


class SymbolicInputs(Inputs):
    """No secret is read. Each stands for itself, so only config that names another one changes anything."""

    def __init__(self, parameters: Mapping[str, str], *, parameters_too: bool = False) -> None:
        super().__init__(parameters, {})
        self._parameters_too = parameters_too

    def value(self, ref: Ref) -> Any:
        return symbol(str(ref)) if ref.kind == "secret" or self._parameters_too else super().value(ref)


def echoes(value: str) -> Iterator[str]:
    """The forms in which an API's error may quote what was sent."""
    lines = [line.strip() for line in value.splitlines() if len(line.strip()) >= _DISTINCTIVE]
    for text in {value, value.strip(), *lines} - {""}:
        data = text.encode(errors="replace")
        yield from (text, repr(text)[1:-1], json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
        yield from (quote(data, safe=""), quote_plus(data), base64.b64encode(data).decode())


def _cut_short(form: str, text: str) -> Iterator[str]:
    """Each start of it that the text has before an ellipsis, a closing quote or a line's end."""
    at = text.find(form[:_DISTINCTIVE]) if len(form) > _DISTINCTIVE else -1
    while at >= 0:
        size = next((n for n, letter in enumerate(form) if not text.startswith(letter, at + n)), len(form))
        if _CUT.match(text, at + size):
            yield form[:size]
        at = text.find(form[:_DISTINCTIVE], at + size)


def texts(value: Any) -> Iterator[str]:
    """Every string at any depth of a value, leaving out mapping keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)
