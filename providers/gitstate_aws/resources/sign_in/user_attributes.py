"""A user pool's `schema`. Cognito lists every standard attribute too, and can only ever add a custom one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitstate.sdk import ProviderError, Values
from gitstate_aws.declared import Items, Record, Scalar, Slot
from gitstate_aws.fields import BOOLEAN, TEXT, one_of

_STANDARD = {
    *("address", "birthdate", "email", "email_verified", "family_name", "gender", "given_name", "identities", "locale"),
    *("middle_name", "name", "nickname", "phone_number", "phone_number_verified", "picture", "preferred_username"),
    *("profile", "sub", "updated_at", "website", "zoneinfo"),
}


def _bare(name: str) -> str:
    bare = re.sub(r"^(dev:)?(custom:)?", "", name)
    return name if bare in _STANDARD else bare


def _bounds(noun: str) -> Record:
    bound = Scalar({"type": ["string", "integer"]}, spell=str)
    return Record({f"{end}_{noun}": Slot(f"{end}_{noun}".title().replace("_", ""), bound) for end in ("min", "max")})


_ATTRIBUTE = Record(
    {
        "name": Slot("Name", Scalar(TEXT, spell=_bare), required=True),
        "attribute_data_type": Slot(
            "AttributeDataType", Scalar(one_of("String", "Number", "DateTime", "Boolean")), required=True
        ),
        "developer_only_attribute": Slot("DeveloperOnlyAttribute", Scalar(BOOLEAN), default=False),
        "required": Slot("Required", Scalar(BOOLEAN), default=False),
        "mutable": Slot("Mutable", Scalar(BOOLEAN)),
        "string_attribute_constraints": Slot("StringAttributeConstraints", _bounds("length")),
        "number_attribute_constraints": Slot("NumberAttributeConstraints", _bounds("value")),
    }
)
SHAPE = Items(_ATTRIBUTE)


def chosen(live: Sequence[Values]) -> list[Values]:
    """Those that a pool doesn't have by itself."""

    def is_chosen(each: Values) -> bool:
        return each.get("name") not in _STANDARD or bool(each["required"] or each.get("mutable") is False)

    return [each for each in live if each.get("name") != "sub" and is_chosen(each)]


def are_met(live: Sequence[Values], declared: Sequence[Values]) -> bool:
    return not _fixed(live, declared) and {each["name"] for each in declared} <= {each.get("name") for each in live}


def to_add(live: Sequence[Values], declared: Sequence[Values]) -> list[Values]:
    """Refuses any other difference. A replace would be the only way, and would lose the users."""
    live, declared = SHAPE.normalize(live), SHAPE.normalize(declared)
    if names := _fixed(live, declared):
        raise ProviderError(
            f"Cognito can't change or remove the attribute `{names[0]}`",
            "Declare it in `schema` as the pool has it, or give the pool another name to make a new one.",
        )
    return [each for each in declared if each["name"] not in {had.get("name") for had in live}]


def _fixed(live: Sequence[Values], declared: Sequence[Values]) -> list[str]:
    had, wanted = ({each.get("name", ""): each for each in side} for side in (live, declared))
    said = {name: {n: value for n, value in each.items() if value != {}} for name, each in wanted.items()}
    changed = [name for name in wanted if name in had and not _ATTRIBUTE.covers(had[name], said[name])]
    return sorted({*changed, *({each.get("name", "") for each in chosen(live)} - wanted.keys())})
