"""What the types that lie in a function share: its aliases, its URLs and their like."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from gitstate.sdk import Live, Values
from gitstate_aws.declared import Converted, DeclaredType, InTerraform, keyed
from gitstate_aws.declared.members import Member
from gitstate_aws.fields import allow, matching
from gitstate_aws.resources.serverless.lambda_calls import ABSENT, PASSING, short_name

FUNCTION = keyed(
    "FunctionName",
    "The function's name or ARN.",
    schema=matching(r"^(arn:[a-z-]+:lambda:[a-z0-9-]+:\d{12}:function:)?[a-zA-Z0-9_-]{1,64}$"),
    spell=short_name,
    parent="aws.lambda_function",
)


def qualifier(doc: str, pattern: str, **options: Any) -> Member:
    """Reads show it only as the end of an ARN."""
    shape = Converted(matching(pattern), str, lambda arn: short_name(arn).partition(":")[2] or None, str)
    return keyed("Qualifier", doc, shape=shape, read="FunctionArn", **options)


def joined_in_terraform(separator: str) -> InTerraform:
    """Its id there is the function as it is written, and then any qualifier."""

    def seed(attributes: Values, live: Live) -> Values:
        return {"id": separator.join(filter(None, [attributes["function_name"], attributes.get("qualifier")]))}

    return InTerraform(options={"seed": seed})


class FunctionPart(DeclaredType):
    given = "aws.lambda_function"
    permissions = allow("lambda", scan="ListFunctions")

    service = "lambda"
    absent: ClassVar[Sequence[str]] = ABSENT
    passing = PASSING

    def parents(self, spec: Member) -> list[Any]:
        return [item["FunctionName"] for item in self.api.items("ListFunctions", "Functions")]
