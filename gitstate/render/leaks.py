"""Refuses a program's output that holds a secret of its environment, or a private key from outside its inputs."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from urllib.parse import quote, quote_plus

from gitstate.config.problems import Problem
from gitstate.diagnostics import some
from gitstate.values.inputs import HIDDEN, SECRET_PREFIX, Inputs

_CREDENTIAL = re.compile(r".*(?:SECRET|TOKEN|PASSWORD|PASSWD|(?:ACCESS|API|SECRET|PRIVATE)_?KEY)", re.IGNORECASE)
_WORD, _DISTINCTIVE, _UNIQUE = 4, 8, 16  # lengths: found only as a whole word, anywhere, and even if an input has it
_BASE64 = re.compile(r"(?<![\w+/-])(?:[\w+/-]{60,}+(?:\s|\\r|\\n)++)*[\w+/-]++", re.ASCII)
_ESCAPES = re.compile(r"\\+[nrt]")
_KEY = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----((?:(?!-----).)*+)", re.DOTALL)
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{40,}")


def leak(output: bytes, read_inputs: Callable[[], bytes]) -> Problem | None:
    """A value is also found quoted, in hex and in base64. Nothing finds a hash of one."""
    text, inputs = _unwrapped(output), cache(lambda: _unwrapped(read_inputs()))
    if names := [name for name, value in _secrets().items() if _is_leaked(value, text, inputs)]:
        remedy = (
            "Have it print `${{ secrets.NAME }}`, which a run fills in. "
            "If the match is only chance, render without that variable."
        )
        return Problem("output_holds_secret", f"its output holds the value of {some(names)}.", remedy)
    if any(line not in inputs() for key in _KEY.findall(text) for line in _KEY_LINE.findall(_ESCAPES.sub(" ", key))):
        remedy = "Have it print `${{ secrets.NAME }}`, which a run fills in."
        return Problem("output_holds_secret", "its output holds a private key that its inputs don't.", remedy)
    return None


def scrubbed(message: str) -> str:
    """For what a program said as it failed."""
    inputs = Inputs({}, {})
    inputs.hide(list(_secrets().values()))
    return inputs.scrub(_KEY.sub(HIDDEN, message))


def _secrets() -> dict[str, str]:
    """gitstate's own, and what its name shows to be a credential."""
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if (name.startswith(SECRET_PREFIX) and len(value.strip()) >= _WORD)
        or (_CREDENTIAL.fullmatch(name) and len(value.strip()) >= _DISTINCTIVE)
    }


def _is_leaked(value: str, text: str, inputs: Callable[[], str]) -> bool:
    """A short value that the inputs have too, such as `postgres`, is taken for an ordinary word."""
    whole = value.strip()
    # One line of several may be ordinary, such as a PEM file's first, or an address in a JSON key file.
    parts = [part for part in _KEY_LINE.findall(_ESCAPES.sub(" ", whole)) if part in text] if "\n" in whole else []
    data, escaped = whole.encode(errors="replace"), (json.dumps(whole, ensure_ascii=only) for only in (True, False))
    forms = {whole, data.hex(), quote(data, safe=""), quote(data), quote_plus(data), whole.replace("'", "''")}
    forms |= {form[1:-1] for each in (*escaped, repr(whole)) for form in (each, json.dumps(each[1:-1]))}
    if len(whole) < _DISTINCTIVE:
        is_there = any(re.search(rf"(?<![^\W_]){re.escape(form)}(?![^\W_])", text) for form in forms)
    else:
        is_there = any(form in text for form in forms)
    return (is_there and (len(whole) >= _UNIQUE or whole not in inputs())) or any(p not in inputs() for p in parts)


def _unwrapped(data: bytes) -> str:
    """The text, and what its base64 holds. Twice, as a Secret for a registry has a password."""
    layers = [data.decode(errors="replace")]
    for _ in range(2):
        layers.append("\n".join(_decoded(layers[-1])))
    return "\n".join(layers)


def _decoded(text: str) -> Iterator[str]:
    for run in dict.fromkeys(_BASE64.findall(text)):
        if len(letters := "".join(_ESCAPES.sub("", run).split())) > _WORD:
            letters = letters[:-1] if len(letters) % 4 == 1 else letters
            yield base64.urlsafe_b64decode(f"{letters}==").decode(errors="replace")
