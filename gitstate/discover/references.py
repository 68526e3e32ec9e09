"""Spells drafts as config: references in place of the ids of other objects, and all other text as text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any

import networkx as nx

from gitstate.config import may_be_in_key
from gitstate.discover.drafts import Draft, secret_name
from gitstate.discover.mentions import Mention, label
from gitstate.discover.survey import Survey
from gitstate.sdk import UNKNOWN, Field, Values

_TOP_LEVEL = re.compile(r"(\w+)(?:\[([^\[\]]+)\])?")  # what is in a module is seen only through its outputs


class References:
    def __init__(self, drafts: Mapping[str, Draft], survey: Survey) -> None:
        self.keys = {address: dict(draft.key) for address, draft in drafts.items()}
        self.properties = {address: dict(draft.properties) for address, draft in drafts.items()}
        self._drafts, self._mentions = drafts, survey.mentions
        self._addresses = survey.addresses | {draft.found.id: address for address, draft in drafts.items()}
        self._graph: nx.DiGraph[str] = nx.DiGraph()
        self._graph.add_nodes_from(self._addresses.values())
        places = [
            (address, values[address], name, fields[name], values is self.keys)
            for address, draft in drafts.items()
            for values, fields in ((self.keys, draft.found.type.key), (self.properties, draft.found.type.properties))
            for name in values[address]
        ]
        # Where a cycle leaves room for only one of two references, the one that orders creation must get it.
        for address, values, name, spec, in_key in sorted(places, key=lambda place: _rank(*place[3:])):
            if in_key and spec.entries:
                values[name] = {escaped(entry): escaped(text) for entry, text in values[name].items()}
            else:
                spelled = self._spelled(address, values[name], label(name, spec), spec.schema, in_key)
                values[name] = _with_secrets(spelled, map(partial(secret_name, address, name), count()))

    def _spelled(self, address: str, value: Any, field: str, schema: Values, in_key: bool) -> Any:
        if isinstance(value, list):
            return [self._spelled(address, item, field, schema.get("items", {}), in_key) for item in value]
        if isinstance(value, dict):
            known = schema.get("properties", {})
            return {
                self._name(address, name, name in known or in_key): self._spelled(
                    address, item, name if name in known else "", known.get(name, {}), in_key
                )
                for name, item in value.items()
            }
        if not isinstance(value, str):
            return value
        draft = self._drafts[address]
        mentions = self._mentions.of(value, field, draft.config)
        if in_key:
            mentions = [each for each in mentions if each.found.id != draft.found.id]
        if len({each.found.id for each in mentions}) == 1:
            for mention in mentions:
                if reference := self._reference(address, mention, in_key):
                    return reference + escaped(mention.rest)
        return escaped(value)

    def _name(self, address: str, name: str, is_fixed: bool) -> str:
        """A mapping's key can name an object too, as a trust policy's conditions name an issuer."""
        return escaped(name) if is_fixed else str(self._spelled(address, name, "", {}, False))

    def _reference(self, address: str, mention: Mention, in_key: bool) -> str | None:
        kind, attribute = mention.found.type, mention.attribute
        target = self._addresses.get(mention.found.id, "")
        parts = _TOP_LEVEL.fullmatch(target)
        if not parts or (in_key and not (attribute in kind.key or may_be_in_key(kind, attribute))):
            return None
        if target == address:
            if not (attribute in kind.outputs and kind.outputs[attribute].from_key):
                return None
        elif nx.has_path(self._graph, target, address):
            return None
        else:
            self._graph.add_edge(address, target)
        item = "['" + re.sub(r"['\\]", r"\\\g<0>", parts[2]) + "']" if parts[2] else ""
        return f"${{{{ resources.{parts[1]}{item}.{attribute} }}}}"


def _with_secrets(value: Any, names: Iterator[str]) -> Any:
    if isinstance(value, dict):
        return {name: _with_secrets(item, names) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_secrets(item, names) for item in value]
    return f"${{{{ secrets.{next(names)} }}}}" if value is UNKNOWN else value


def escaped(text: str) -> str:
    return text.replace("${{", "$${{")


def _rank(spec: Field, in_key: bool) -> tuple[bool, ...]:
    return not in_key, not spec.required, spec.immutable is not True, not spec.holds
