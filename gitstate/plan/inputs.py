"""What a run is given besides its commits: parameters and secrets."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from gitstate.config import KEEP, Ref
from gitstate.diagnostics import Diagnostic
from gitstate.sdk import UNKNOWN

SECRET_PREFIX = "GITSTATE_SECRET_"
HIDDEN = "(sensitive)"
_SHORTEST_DERIVED = 4  # shorter pieces would blank out ordinary words


class Inputs:
    def __init__(self, parameters: Mapping[str, str], environ: Mapping[str, str]) -> None:
        self.parameters = parameters
        # A CI host passes a secret that it doesn't have, or withholds from a fork, as empty text.
        self._secrets = {name: value for name, value in environ.items() if name.startswith(SECRET_PREFIX) and value}
        self._hidden = set(self._secrets.values())

    def without_parameters(self) -> Inputs:
        other = copy.copy(self)
        other.parameters = {}
        return other

    def value(self, ref: Ref) -> Any:
        if ref.kind == "parameter":
            return self.parameters.get(ref.name, KEEP)
        return self._secrets.get(SECRET_PREFIX + ref.name, UNKNOWN)

    def hide(self, value: Any) -> None:
        self._hidden.update(text for text in texts(value) if len(text) >= _SHORTEST_DERIVED)

    def scrub(self, text: str) -> str:
        """An API's error may quote what was sent, as it is or escaped."""
        forms = {f for h in list(self._hidden) for f in (h, json.dumps(h)[1:-1], repr(h)[1:-1], quote(h, safe=""))}
        present = sorted((form for form in forms if form in text), key=len, reverse=True)
        return re.sub("|".join(map(re.escape, present)), HIDDEN, text) if present else text

    def scrubbed(self, diagnostic: Diagnostic) -> Diagnostic:
        return replace(diagnostic, message=self.scrub(diagnostic.message))


def texts(value: Any) -> Iterator[str]:
    """Every string at any depth of a value, leaving out mapping keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)
