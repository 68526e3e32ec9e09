"""What Lambda's types share: how a function is named, the refusals that pass, and settings as its calls take them."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import NO_DEFAULT, Field, Values
from gitstate_aws.casing import from_api, pascal, to_api
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import TagCalls
from gitstate_aws.fields import present, text

TAG_CALLS = TagCalls("TagResource", "UntagResource", Resource="{arn}")
ABSENT = ("ResourceNotFoundException",)
TAKEN = ("ResourceConflictException:already exist",)
PASSING = {
    # A role, or its policy, that is too new for Lambda to see.
    "InvalidParameterValueException:cannot be assumed by Lambda": 4,
    "InvalidParameterValueException:role does not have permissions": 4,
    "InvalidParameterValueException:ensure the role can perform": 4,
    "InvalidParameterValueException:invalid for CreateGrant": 4,
    "InvalidParameterValueException:principal was invalid": 2,
    "InvalidParameterValueException:throttled by EC2": 4,
    # Another update is under way.
    "ResourceConflictException": 4,
    "ResourceInUseException": 4,
}


def short_name(function: str) -> str:
    """`NAME` or `NAME:ALIAS`, from that or an ARN."""
    return function.split(":", 6)[6] if function.startswith("arn:") else function


def invoke_arn(arn: str) -> str:
    """A function as API Gateway names it."""
    _, partition, _, region, _ = arn.split(":", 4)
    return f"arn:{partition}:apigateway:{region}:lambda:path/2015-03-31/functions/{arn}/invocations"


def function_key(**options: Any) -> Field:
    return text(
        "The function's name or ARN, which may end in `:ALIAS` or `:VERSION`.",
        r"^(arn:[a-z-]+:lambda:[a-z0-9-]+:\d{12}:function:)?[a-zA-Z0-9_-]{1,64}(:[a-zA-Z0-9_-]{1,128})?$",
        required=True,
        normalize=short_name,
        **options,
    )


class Settings:
    """Properties that are one member of a request each. `cleared` has what removes those that can be absent."""

    def __init__(self, fields: dict[str, Field], cleared: Values, members: Values | None = None) -> None:
        self.fields, self._cleared = fields, cleared
        self._members = {name: pascal(name) for name in fields} | dict(members or {})

    def parse(self, item: Reply) -> dict[str, Any]:
        found = present({name: from_api(item.get(member)) for name, member in self._members.items()})
        return {name: _read(spec, found.get(name)) for name, spec in self.fields.items()}

    def render(self, properties: Values) -> dict[str, Any]:
        return {
            member: self._cleared[name] if properties[name] is None else to_api(properties[name])
            for name, member in self._members.items()
            if name in properties
        }


def _read(spec: Field, value: Any) -> Any:
    if value is not None:
        return spec.canonical(value)
    return None if spec.default is NO_DEFAULT else spec.default
