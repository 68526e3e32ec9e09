"""The format of `types.txt`: a `[service]` line, then a line for each of its types.

A type's line has its name, the call that lists its objects, and fields. The fields of the service's line count for
each type that doesn't give its own. Nothing has a space in it. A name that starts with `_` is only others' parent.

- A call is `Operation(Parameter=template,...):path`, with a JMESPath expression for the items. An item that is only
  text is known as `item`.
- A value is a JMESPath expression, or a template such as `{cluster_name}:{item}`. Both read the item, the attributes
  that were sent to list it, `account`, `region` and `partition`. The tag calls and `holds` also have `id` and `arn`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.declared import Read, paths
from gitstate_aws.declared.calls import filled

_CALL = re.compile(r"((?:[a-z][\w-]*:)?[A-Z]\w+)(?:\((.*?)\))?(?::(.*))?")
NO_CALL = "-"


@dataclass(frozen=True)
class Line:
    name: str
    service: str
    lists: str

    under: str = ""
    """`TYPE:attribute=output,...`: it is listed for each object of that type. The output is by default the id."""
    each: str = ""
    """`attribute:Parameter`: it is listed for each value that the model has for that parameter."""
    nests: bool = False  # each object is also a parent
    get: str = ""  # a call whose reply joins the item
    early: bool = False  # only that reply shows the key
    only: str = ""  # what must then be true of the item
    split: str = ""
    """`value:pattern;...`: the pattern's named groups join the item. One that doesn't fit is of another type."""

    id: str = ""  # Terraform's
    arn: str = ""  # a template without `arn:` is `SERVICE:RESOURCE` in our account and region
    seed: str = ""  # `attribute:value,...` that Terraform's read takes too

    key: str = ""
    """`attribute:value,...` that AWS keeps unique. A bare attribute is only sent. With no key, the address finds it."""
    default: str = ""  # `attribute:template,...` for those that the code may leave out
    anycase: bool = False
    newest: str = ""  # of several with one key, the one with the highest such value is meant
    upsert: bool = False  # its create takes over an object that has the key

    state: str = ""
    gone: str = ""  # states beside the usual ones, with commas between them
    going: str = ""
    absent: str = ""  # `Code` or `Code:words_in_its_message`, of each error that means that there are none

    untagged: bool = False
    tag: str = "TagResource"  # `-` if only Terraform can write them
    untag: str = "UntagResource"
    tags: str = "ListTagsForResource"  # `-` if the item has them
    on: str = "arn"  # the value that names the object to a tag call with no parameters, or all those parameters

    config: bool = False  # it holds nothing that the code can't make again
    holds: str = ""  # a call that lists the ids of all that it holds
    force: str = ""
    secret: str = ""  # `TerraformType.write_only`
    built_in: bool = False  # AWS makes it. Terraform's create takes it over, and its delete leaves it

    region: str = ""  # the only one that has the API
    is_global: bool = False
    same: str = ""  # another type that can mean the same object, by the same id

    @property
    def parent(self) -> str:
        return self.under.partition(":")[0]

    @property
    def inherited(self) -> dict[str, str]:
        """Each attribute that names the parent, with the parent's output for it."""
        return {name: output or "id" for name, output in pairs(self.under.partition(":")[2], "=").items()}

    @property
    def sent(self) -> list[str]:
        """The attributes that the listing takes."""
        return [*self.inherited, *pairs(self.each), *(name for name, value in pairs(self.key).items() if not value)]

    @property
    def shown(self) -> dict[str, str]:
        """The rest of the key."""
        return {name: value for name, value in pairs(self.key).items() if value}

    @property
    def outputs(self) -> dict[str, str]:
        arn = self.arn
        if "{" in arn and not arn.startswith("arn:"):
            service, _, resource = arn.partition(":")
            arn = f"arn:{{partition}}:{service}:{{region}}:{{account}}:{resource}"
        return {**({"arn": arn} if arn else {}), **pairs(self.seed)}


def pairs(text: str, separator: str = ":") -> dict[str, str]:
    return {name: value for name, _, value in (each.partition(separator) for each in text.split(",") if each)}


def value_of(value: str, facts: Values) -> Any:
    return filled(value, facts) if "{" in value else paths.get(facts, value)


def call_of(text: str) -> Read:
    written = _CALL.fullmatch(text)
    assert written, f"{text} is not a call"
    operation, parameters, items = written.groups("")
    return Read(operation, items, **parameters_of(parameters))


def parameters_of(text: str) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for path, value in pairs(text, "=").items():
        literal = int(value) if value.isdigit() else {"true": True, "false": False}.get(value, value)
        parameters = paths.put(parameters, path, literal)
    return parameters


@cache
def texts() -> Mapping[str, tuple[str, str]]:
    """Each type's service's line and its own, not yet taken apart."""
    found, service = {}, ""
    for text in Path(__file__).with_name("types.txt").read_text(encoding="utf-8").splitlines():
        if text.startswith("["):
            service = text
        elif text and not text.startswith("#"):
            found[text.partition(" ")[0]] = service, text
    return found


def line_named(name: str) -> Line:
    (service, *shared), (_, lists, *own) = (text.split() for text in texts()[name])
    words = (word.partition("=") for word in (*shared, *own))
    fields: dict[str, Any] = {field: value if equals else True for field, equals, value in words}
    is_global = fields.pop("global", False)
    return Line(name, service.strip("[]"), lists, is_global=is_global, **fields)
