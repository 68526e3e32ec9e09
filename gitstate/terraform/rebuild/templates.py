"""What an id template says of an instance: its id, whether anything is there, and which object is its parent."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from typing import Any

from gitstate.config.terraform.root_module import KEY_PART
from gitstate.sdk import TerraformTemplate, Values, is_known
from gitstate.terraform.process.plan_json import Instance, dig

PROVIDER = "provider"  # no attribute can have this name
_KIND_OF_NAME = re.compile(r"_(?:id|identifier|name|arn)$")


def template_of(entry: str | Values) -> TerraformTemplate:
    """From an entry under `keys`."""
    if isinstance(entry, str):
        return TerraformTemplate(entry)
    options = {name: value for name, value in entry.items() if name != "global"}
    return TerraformTemplate(**options, is_global=entry.get("global", False))


def parts_of(template: TerraformTemplate) -> list[str]:
    return KEY_PART.findall(template.id) if isinstance(template.id, str) else []


def required_by(template: TerraformTemplate) -> list[str]:
    own = (name for name in parts_of(template) if not name.startswith(f"{PROVIDER}."))
    return list(dict.fromkeys([*own, *template.key]))


def id_of(template: TerraformTemplate, values: Values) -> str:
    if isinstance(template.id, str):
        return KEY_PART.sub(lambda part: _text(dig(values, part[1])), template.id)
    return template.id(values)


def seed_of(template: TerraformTemplate, id: str, attributes: Values, provider: Values) -> Values:
    return {"id": id, **template.seed({**attributes, PROVIDER: provider})}


def is_blank(template: TerraformTemplate, read: Values) -> bool:
    blank = template.blank
    return blank is not None and all(_same(dig(read, name), value) for name, value in blank.items())


def is_absent(template: TerraformTemplate, read: Values, instance: Instance, written: Collection[str]) -> bool:
    """Whether a read that succeeded found nothing. If the code asks for just that, there is nothing to create."""
    blank = template.blank or {}
    declared = {name: dig(instance.after, name) for name in blank if name.partition(".")[0] in written}
    asks_for_more = (
        not is_known(value) or not (value is None or _same(value, blank[name])) for name, value in declared.items()
    )
    return is_blank(template, read) and any(asks_for_more)


def says_absent(template: TerraformTemplate | None, message: str) -> bool:
    return bool(template and template.absent and template.absent in message.partition(": ")[2])  # after the address


def is_named_after(child_type: str, attribute: str, parent_type: str) -> bool:
    """As `aws_iam_user` is what the `user` or `user_name` of an `aws_iam_` type names."""
    nouns = {attribute, _KIND_OF_NAME.sub("", attribute)}
    return any(parent_type.endswith(f"_{noun}") and child_type.startswith(parent_type[: -len(noun)]) for noun in nouns)


def _same(one: Any, other: Any) -> bool:
    return bool(one == other or not (one or other))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
