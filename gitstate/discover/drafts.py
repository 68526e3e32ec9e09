"""One object's declaration, with raw ids: valid, without defaults or secrets, and asking for no change."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from gitstate.config import Declaration, ProviderConfig, conform, leaves
from gitstate.config.schemas.places import as_declared
from gitstate.config.values import settled
from gitstate.diagnostics import Diagnostic, warning
from gitstate.discover.secrets import Path, Sieve
from gitstate.discover.survey import described
from gitstate.live.found import Found
from gitstate.sdk import UNKNOWN, OpenFields, Values, is_known
from gitstate.values.compare import differences, same
from gitstate.values.inputs import SECRET_PREFIX
from gitstate.values.keep_live import over_live

_PLAIN_STEP = re.compile(r"[\w-]+")


class Unwritable(Exception):
    def __init__(self, what: str, why: str) -> None:
        self.why = why
        self.diagnostic = warning("object_left_out", f"Left out {what}: {why.rstrip('.')}.")


@dataclass
class Draft:
    found: Found
    config: ProviderConfig
    key: Values
    adopt_id: str | None
    properties: dict[str, Any]  # `UNKNOWN` is a secret that the type can't do without
    secret: list[Path]  # where a value that may be one was taken out
    refused: dict[str, str] = field(default_factory=dict)  # why a property was
    moved: Collection[str] = ()  # properties that another object keeps changing

    def ignored(self) -> list[str]:
        return [_spelled(path) for path in self._gaps()]

    def warnings(self, address: str) -> Iterator[Diagnostic]:
        def note(code: str, message: str, remedy: str = "") -> Diagnostic:
            return warning(code, f"{address}: {message}", remedy, address=address)

        needed = [name for name, value in self.properties.items() if not is_known(value)]
        if names := [f"`{_spelled(path)}`" for path in self.secret if path[0] not in needed]:
            yield note("secret_left_out", f"left out what may hold a secret, and stays as it is: {', '.join(names)}.")
        for name in needed:
            message = f"`{name}` is required and may be a secret. It stays as it is while `ignore` names it."
            blanks = sum(leaf is UNKNOWN for leaf in leaves(self.properties[name]))
            variables = [SECRET_PREFIX + secret_name(address, name, number) for number in range(blanks)]
            yield note("secret_needed", message, f"Only to make it anew would a run need {', '.join(variables)}.")
        for name, why in self.refused.items():
            yield note("property_left_out", f"left out `{name}`, which stays as it is: {why.rstrip('.')}.")

    def problems(self) -> Iterator[tuple[str, str]]:
        """What loading would refuse or planning would change. Each check needs those before it to have passed."""
        kind, live = self.found.type, self.found.live
        for name, spec in kind.properties.items():
            if spec.required and name not in self.properties:
                yield name, f"`{name}` is required"
            for fault in conform(spec, self.properties.get(name))[1]:
                yield name, f"`{name}` {fault}"
        yield from kind.check(self.key, self.properties)
        if isinstance(kind.properties, OpenFields):  # only its API can compare, and `declarable` answers for the result
            return
        nothing, gaps = frozenset[str](), self._gaps()
        declaration = Declaration("", kind, self.config, {}, {}, nothing, nothing, self.config.location, ignore=gaps)
        for name in differences(kind, live, over_live(declaration, {}, self.properties, live.properties), {}):
            if name in self.properties and name not in live.unfinished:
                yield name, f"config can't say what `{name}` is now"

    def _gaps(self) -> tuple[Path, ...]:
        """Leaving a value out is not enough: it would be reset if part of a larger one, or once declared here."""
        live, specs = self.found.live.properties, self.found.type.properties.values()
        needed = [name for name, value in self.properties.items() if not is_known(value)]
        versions = [spec.sent_with for spec in specs if spec.sent_with and live.get(spec.sent_with) is not None]
        whole = [(name,) for name in (*needed, *self.refused, *versions, *sorted(self.moved))]
        return tuple(dict.fromkeys([*self.secret, *whole]))


def draft_of(
    found: Found, config: ProviderConfig, key: Values, adopt_id: str | None, sieve: Sieve, withheld: Collection[str]
) -> Draft:
    """`withheld` are properties that are known to hold a secret."""
    kind, key = found.type, settled(_listed(dict(key)))
    if not sieve.passes_key(key):
        raise Unwritable(f"a {kind.name}", "its key may hold a secret")
    for name, value in key.items():
        for fault in conform(kind.key[name], value)[1]:
            raise Unwritable(described(found), f"its `{name}` {fault}")
    read = _worth_writing(found, config, key)
    properties, secret = sieve.without_secrets(read, key)
    for name, spec in kind.properties.items():
        value = found.live.properties.get(name) if spec.guarded and not spec.required else None
        is_guarded = spec.guarded(value) if value and callable(spec.guarded) else value
        if is_guarded or (name in withheld and name in properties):
            properties.pop(name, None)
            secret = [*(path for path in secret if path[0] != name), (name,)]
        elif spec.entries and not properties.get(name):
            properties.pop(name, None)
    draft = Draft(found, config, key, adopt_id, properties, secret)
    secretive = {str(path[0]) for path in secret}.union(kind.hidden({**key, **found.live.properties}))
    tried = set[str]()
    while problem := next(draft.problems(), None):
        name, why = problem
        if properties.get(name, UNKNOWN) is not UNKNOWN:
            del properties[name]
            if name in secretive:
                draft.secret = [*(path for path in draft.secret if path[0] != name), (name,)]
            else:
                draft.refused[name] = why
        elif name in secretive - tried:
            blanked = sieve.with_blanks(name, read[name], key) if name in read and name not in withheld else UNKNOWN
            properties[name] = UNKNOWN if is_known(blanked) else blanked
            tried.add(name)
        else:
            raise Unwritable(described(found), next(iter(draft.refused.values()), why))
    return draft


def secret_name(address: str, name: str, number: int) -> str:
    """For each blank in a property, counted from 0."""
    return f"{address}_{name}{f'_{number + 1}' if number else ''}".upper()


def _worth_writing(found: Found, config: ProviderConfig, key: Values) -> Values:
    kind, live = found.type, found.live.properties
    read = kind.declarable(key, {name: value for name, value in live.items() if name in kind.properties})
    implied = config.provider.implied(config.settings, kind)
    unwritten = {*kind.hidden({**key, **live}), *(spec.sent_with for spec in kind.properties.values())}
    properties = {}
    for name in dict.fromkeys([*kind.properties, *(name for name in read if name in kind.properties)]):
        spec = kind.properties[name]
        if name in unwritten or (value := as_declared(_listed(read.get(name)), spec)) is None:
            continue
        if spec.entries:
            given = implied.get(name, {})
            value = {k: v for k, v in value.items() if k not in key.get(name, ()) and given.get(k) != v}
        if spec.required or not same(spec, value, implied.get(name, spec.default)):
            properties[name] = value
    return properties


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _listed(item) for name, item in value.items()}
    return [_listed(item) for item in value] if isinstance(value, list | tuple) else value


def _spelled(path: Path) -> str:
    def step(name: str | int) -> str:
        if isinstance(name, int):
            return f"[{name}]"
        return f".{name}" if _PLAIN_STEP.fullmatch(name) else f"['{name}']" if '"' in name else f'["{name}"]'

    return "".join(map(step, path)).removeprefix(".")
