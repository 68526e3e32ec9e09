"""Takes out what may be a secret though its type doesn't say so. The output is meant to be committed."""

from __future__ import annotations

import re
from typing import Any

from gitstate.sdk import Values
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
    | hooks\.slack\.com/services/ | \b(?:xox[abp]-|gh[opsu]_|github_pat_|glpat-|sk_live_)[\w-]{{10}}
    | (?i: {_WORD}=[^\s&;$] | {_WORD}"\s*:\s*"[^"$] | {_WORD}:[ ]+[^\s$]\S*\s*$ )""",
    re.VERBOSE | re.MULTILINE,
)


def without_secrets(properties: Values, key: Values, inputs: Inputs) -> tuple[dict[str, Any], list[Path]]:
    """The properties without such values, and where those were."""
    paths: list[Path] = []

    def cleaned(value: Any, path: Path, around: Values) -> Any:
        if isinstance(value, list):
            return [cleaned(item, (*path, position), {}) for position, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        kept = {}
        for name, item in value.items():
            # In a pair such as {name: X-Token, value: ...}, the name is what tells.
            label = str({**around, **value}.get("name", "")) if name == "value" else name
            is_labelled = name == "value" and isinstance(item, str) and item and _SECRET_LABEL.search(label)
            if is_labelled or _is_suspect(label, item, inputs):
                paths.append((*path, name))
            else:
                kept[name] = cleaned(item, (*path, name), {})
        return kept

    return cleaned(dict(properties), (), key), paths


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
