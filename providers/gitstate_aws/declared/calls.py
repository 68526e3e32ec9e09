"""A declaration's API calls, with templates such as `"{name}"` for what is known of an object.

A template may name `id`, a key attribute, an output, a property, a member of the object's document, `account`,
`region`, `partition`, or `token`, which is new each time. A parameter whose template has no value is left out.
"""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.declared import paths

PLACE = frozenset({"account", "region", "partition"})

_FACT = re.compile(r"\{([\w.]+)\}")


@dataclass(frozen=True)
class Batch:
    """A parameter of `finds` that takes the values of several keys at once."""

    template: str
    size: int


class Call:
    def __init__(
        self,
        operation: str,
        /,
        *,
        within: str = "",
        unless: Sequence[str] = (),
        needs: str | None = None,
        **parameters: Any,
    ) -> None:
        """The key attributes and the type's `target` are sent too, wherever the operation has a place for them.

        `operation` may start with another service, as in `ec2:DescribeVpcs`. Members' paths start at `within`. The
        errors in `unless` give an empty reply. `needs` has the IAM actions, if they are not named after the call.
        A parameter is data with templates in it, or a function of the facts.
        """
        self.service, _, self.operation = operation.rpartition(":")
        self.within, self.unless, self.needs, self.parameters = within, unless, needs, parameters

    @classmethod
    def of(cls, call: Call | str) -> Call:
        return call if isinstance(call, Call) else cls(call)

    @property
    def facts(self) -> set[str]:
        return set(facts_in(self.parameters))

    def ignoring(self, errors: Sequence[str]) -> Call:
        lenient = copy(self)
        lenient.unless = [*self.unless, *errors]
        return lenient

    def place(self, path: str) -> str:
        return ".".join(filter(None, [self.within, path]))

    def actions(self, prefix: str) -> list[str]:
        names = [self.operation] if self.needs is None else self.needs.split()
        return [name if ":" in name else f"{self.service or prefix}:{name}" for name in names]


class Read(Call):
    def __init__(
        self, operation: str, items: str = "", /, *, into: str = "", only: str = "", early: bool = False, **more: Any
    ) -> None:
        """`items` gives one item or a list of them from each page. Without it, the reply is the item.

        Among a type's `details`, the item joins the document, or all the items do as the list `into`. With `only`,
        the call is made just for those properties. An `early` one is made for every object, since it shows the key.
        """
        super().__init__(operation, **more)
        self.items, self.into, self.only, self.early = items, into, only.split(), early


class Create(Call):
    def __init__(self, operation: str, item: str | None = None, /, *, taken: str = "", later: str = "", **more: Any):
        """It is sent every property that it has a place for, but for those in `later`. Updates send the rest.

        `item` gives what the reply shows of the object's document. `taken` has the errors for a key that is in use,
        separated by commas. With none, gitstate looks just before the call.
        """
        super().__init__(operation, **more)
        self.item, self.later = item, later.split()
        self.taken = [pattern.strip() for pattern in taken.split(",") if pattern]


def facts_in(template: Any) -> Iterator[str]:
    if isinstance(template, Batch):
        template = template.template
    if isinstance(template, str):
        yield from (name.partition(".")[0] for name in _FACT.findall(template))
    elif isinstance(template, dict | list):
        for item in template.values() if isinstance(template, dict) else template:
            yield from facts_in(item)


def filled(template: Any, facts: Values) -> Any:
    """`None` if a fact is missing. A mapping or list that misses any is missing too."""
    if isinstance(template, Batch):
        return filled([template.template], facts)
    if callable(template):
        return template(facts)
    if isinstance(template, dict):
        members = {name: filled(item, facts) for name, item in template.items()}
        return None if None in members.values() else members
    if isinstance(template, list):
        items = [filled(item, facts) for item in template]
        return None if None in items else items
    if not isinstance(template, str):
        return template
    values = {
        name: str(uuid.uuid4()) if name == "token" else paths.get(facts, name) for name in _FACT.findall(template)
    }
    if whole := _FACT.fullmatch(template):
        return values[whole[1]]
    return None if None in values.values() else _FACT.sub(lambda name: str(values[name[1]]), template)
