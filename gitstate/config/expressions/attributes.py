"""What a type says about an attribute whose value only a run knows, which decides where config may use it."""

from __future__ import annotations

from gitstate.sdk import ResourceType


def identifies(kind: type[ResourceType], attribute: str) -> bool:
    return attribute == "id" or (attribute in kind.outputs and kind.outputs[attribute].identifies)


def may_be_in_key(kind: type[ResourceType], attribute: str, hidden: bool = False) -> bool:
    if kind.for_keys is None:
        return not hidden  # every plan shows the key
    return attribute in kind.for_keys or identifies(kind, attribute)


def may_be_endpoint(kind: type[ResourceType], attribute: str) -> bool:
    return (
        kind.for_endpoints is None
        or attribute in (*kind.for_endpoints, *(kind.for_keys or ()))
        or identifies(kind, attribute)
    )


def is_text_name(kind: type[ResourceType], attribute: str) -> bool:
    """Whether it is known to be one piece of text that names an object."""
    field = kind.properties.get(attribute)
    return identifies(kind, attribute) or bool(
        field and field.schema.get("type") == "string" and may_be_in_key(kind, attribute)
    )
