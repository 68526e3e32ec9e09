"""Which objects a piece of text stands for, and by which attribute. A likeness alone is never enough."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitstate.config import ProviderConfig
from gitstate.live.connections import Connections
from gitstate.live.found import Found
from gitstate.sdk import Field
from gitstate.values.inputs import texts

_SEPARATOR = re.compile(r"[/:]")
_NAME_SUFFIX = re.compile(r"_(?:name|id|identifier)s?$")
_MOST_SEPARATORS = 20


class Mention(NamedTuple):
    found: Found
    attribute: str
    rest: str = ""  # what follows it in the text, as in `ARN/*`


class Mentions:
    def __init__(self, objects: Iterable[Found], connections: Connections) -> None:
        self._connections = connections
        self._assigned: dict[str, list[Mention]] = defaultdict(list)  # by the API, so they mean one thing anywhere
        self._chosen: dict[str, list[Mention]] = defaultdict(list)  # by a person, who may use the word again
        for found in {found.id: found for found in objects}.values():
            names = {text.casefold() for text in _names(found)}
            attributes = [
                *(name for name, spec in found.type.outputs.items() if spec.identifies or spec.recognizable),
                "id",
            ]
            for attribute in [*attributes, *({"name", "identifier"} & found.key.keys())]:
                if isinstance(text := found.attribute(attribute), str) and text:
                    chosen = attribute not in attributes or text.casefold() in names or text.isdecimal()
                    (self._chosen if chosen else self._assigned)[text].append(Mention(found, attribute))

    def of(self, text: str, field: str, config: ProviderConfig) -> list[Mention]:
        """The best first. `field` is what `label` gives, a member's name in a schema, or empty."""
        return (
            self._assigned.get(text)
            or [each for each in self._chosen.get(text, ()) if self._fits(each.found, field, config)]
            or next(self._prefixes(text), [])
        )

    def _fits(self, found: Found, field: str, config: ProviderConfig) -> bool:
        """Whether a field names the type or is named after it, as `function_name` is after `lambda_function`."""
        stem, noun = "_" + _NAME_SUFFIX.sub("", field), found.type.name.partition(".")[2]
        alike = f"_{noun}".endswith(stem) or stem.endswith("_" + noun.split("_", 1)[-1])
        return (
            (found.type.name in field.split() if "." in field else alike)
            and found.type in config.provider.types
            and self._connections.client(config, found.type).scope == found.client.scope
        )

    def _prefixes(self, text: str) -> Iterator[list[Mention]]:
        for separator in reversed(list(_SEPARATOR.finditer(text))[:_MOST_SEPARATORS]):
            cut = separator.start()
            # Where names have slashes, `/shop/key` is no part of `/shop`.
            if mentions := [
                each._replace(rest=text[cut:])
                for each in self._assigned.get(text[:cut], ())
                if not any(separator[0] in name.rpartition("://")[2] for name in _names(each.found))
            ]:
                yield mentions


def label(name: str, spec: Field) -> str:
    return spec.holds if isinstance(spec.holds, str) else name


def _names(found: Found) -> Iterator[str]:
    return texts([value for name, value in found.key.items() if not found.type.key[name].entries])
