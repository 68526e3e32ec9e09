"""Which properties of an object are never shown in full, because a secret flows into them now or once did."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from gitstate.config import Ref, masked, references
from gitstate.config.schemas.coercion import coerce
from gitstate.config.schemas.places import as_declared
from gitstate.diagnostics import Failure
from gitstate.live.found import Found
from gitstate.live.resolver import Referent
from gitstate.plan.decision import Decision
from gitstate.plan.diff.lost_edits import last_applied
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.sdk import ProviderError, Values
from gitstate.values.compare import MISSHAPEN
from gitstate.values.gaps import SECRET, leaf_by_leaf
from gitstate.values.inputs import Inputs, texts
from gitstate.values.screen import Screen, for_screen
from gitstate.values.symbols import is_symbolic


class Secrecy:
    def __init__(self, old: OldObjects, decisions: Mapping[str, Decision], inputs: Inputs) -> None:
        """`decisions` fills up as the diff goes on, each address before its dependents."""
        self._old, self._decisions, self._inputs = old, decisions, inputs
        self._whole: dict[Version, set[str]] = {}
        self._guarded: dict[tuple[Version, str], set[str]] = {}
        self._clean: set[tuple[Version, Ref]] = set()
        self._refs: dict[int, list[tuple[str, Ref]]] = {}

    def hidden(self, version: Version, found: Found | None, declared: Values) -> frozenset[str]:
        """The names. Their values are kept out of messages from here on."""
        kind, live = version.declaration.type, found.live.properties if found else {}
        key = found.key if found else version.declaration.key
        by_type = set() if found and version.declaration.lookup else set(kind.hidden(masked({**key, **declared})))
        by_type.update(kind.hidden({**key, **live}) if found else ())
        self._inputs.hide([values.get(name) for name in by_type for values in (declared, live)])
        reached = {
            name
            for values in [version, *(self._old.versions(found) if found else ())]
            for name, ref in self._references(values.declaration.properties)
            if self._is_hidden(values, ref)
        }
        # History ends at the look-back, and says nothing of an adopted object.
        reached.update(
            name for name in live if self._inputs.secrets_in(live[name]) - self._inputs.secrets_in(declared.get(name))
        )
        for name, guard in ((name, spec.guarded) for name, spec in kind.properties.items() if spec.guarded):
            all_values = [declared, *self._old.declared_values(found)] if found else []
            risky = _picked(guard, live.get(name))
            strange = set(texts(risky)) - set(texts([values.get(name) for values in all_values]))
            self._guarded[version, name] = {text for text in strange if not is_symbolic(text)}
            reached |= {name} if self._guarded[version, name] else set()
        for name in reached:
            current = "\n".join(texts(declared.get(name)))
            self._inputs.hide([text for text in texts(live.get(name)) if text not in current])
        if producer := version.declaration.producer:
            self._inputs.hide([live.get(name) for name in producer.hidden])
            reached |= producer.hidden
        names, self._whole[version] = frozenset(by_type | reached), by_type
        self._inputs.hide_attributes(version.address, names)
        return names

    def screen(self, decision: Decision, name: str) -> bool | Screen:
        """Whether a property is hidden, or what picks the parts of it that are."""
        head, found = decision.version, decision.found
        if name not in decision.hidden or name in self._whole[head]:
            return name in decision.hidden
        versions = [head, *(self._old.versions(found) if found else ())]
        values = {each: self._declared(decision, each, name) for each in versions}
        spec = head.declaration.type.properties[name]
        distinct = {repr(value): value for value in values.values() if value is not None}
        last = last_applied(self._old, found) if found else None
        applied = for_screen(spec, values.get(last)) if last else None
        declared = (for_screen(spec, value) for value in distinct.values())
        return Screen(declared, self._guarded.get((head, name), ()), self._inputs, applied)

    def _declared(self, decision: Decision, version: Version, name: str) -> Any:
        """With `SECRET` for what comes from one."""

        def referent(address: str) -> Referent:
            itself = Referent(key=decision.key, client=version.client)
            return itself if address == version.address else self._decisions[address].referent

        old, declaration = self._old, version.declaration
        resolver = old.resolver(version) if version.age else old.lineage.resolver(version, referent, self._inputs)
        spec, is_hidden = declaration.type.properties[name], partial(self._is_hidden, version)
        try:
            value = leaf_by_leaf(declaration.properties.get(name), spec, resolver.value, is_hidden)
        except (Failure, ProviderError):  # an old commit's
            return SECRET
        value = coerce(as_declared(value, spec), spec.schema)
        if spec.entries and isinstance(value, dict | None):
            implied = declaration.provider.provider.implied(declaration.provider.settings, declaration.type)
            return {**implied.get(name, {}), **(value or {}), **masked(declaration.key.get(name, {}))}
        return value

    def _references(self, properties: Values) -> list[tuple[str, Ref]]:
        """Most versions share their properties with another. The lineage holds them, so no id is used again."""
        if id(properties) not in self._refs:
            found = ((name, ref) for name, value in properties.items() for ref in references(value))
            self._refs[id(properties)] = [(name, ref) for name, ref in found if ref.attribute != "id"]  # never hidden
        return self._refs[id(properties)]

    def _is_hidden(self, version: Version, ref: Ref) -> bool:
        """Follows a reference through every declaration that its object has had."""
        pending, seen = [(version, ref)], set()
        while pending:
            if (link := pending.pop()) in seen or link in self._clean:
                continue
            seen.add(link)
            version, ref = link
            if ref.kind == "secret":
                return True
            other = version.peers.get(ref.name) if ref.kind == "resource" else None
            if other is None or other is version or ref.attribute not in other.declaration.type.properties:
                continue
            if version.age == 0:
                if ref.attribute in self._decisions[ref.name].hidden:
                    return True
                continue
            if other.declaration.producer and ref.attribute in other.declaration.producer.hidden:
                return True
            objects = self._old.of(other.identity)
            states = [found.live.properties for found in objects]
            if not (objects and other.declaration.lookup):
                states.append(self._old.values_of(other))
            key = masked(other.declaration.key)
            if any(ref.attribute in other.declaration.type.hidden({**key, **state}) for state in states):
                return True
            for values in [other, *(older for found in objects for older in self._old.versions(found))]:
                pending += [(values, r) for r in references(values.declaration.properties.get(ref.attribute))]
        self._clean |= seen
        return False


def _picked(guard: bool | Callable[[Any], Any], live: Any) -> Any:
    try:
        return guard(live) if callable(guard) else live
    except MISSHAPEN:  # offline, a symbol may stand for a list or a mapping
        return live
