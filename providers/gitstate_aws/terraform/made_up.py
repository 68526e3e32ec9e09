"""The types with no tags whose names Terraform makes up when the code leaves them out."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gitstate.sdk import MadeUpName, Values
from gitstate_aws import policy
from gitstate_aws.errors import Absent


def _is_made_up(name: str, prefix: str) -> bool:
    """It ends in the time and a counter."""
    return bool(re.fullmatch(f"{re.escape(prefix)}[0-9a-f]{{26}}", name))


def policy_of(holder: str, attribute: str) -> MadeUpName:
    """`holder` is `Role`, `User` or `Group`, and `attribute` names it in the native key."""

    def listed(kind: Any, key: Values, prefix: str) -> dict[str, object]:
        parent, found = {f"{holder}Name": key[attribute]}, dict[str, object]()
        with suppress(Absent):
            for name in kind.api.items(f"List{holder}Policies", "PolicyNames", **parent):
                if _is_made_up(name, prefix) and (
                    reply := kind.api.get(f"Get{holder}Policy", PolicyName=name, **parent)
                ):
                    found[name] = policy.normalize(reply["PolicyDocument"])
        return found

    return MadeUpName("name", ("policy",), listed, lambda kind, values: policy.normalize(values["policy"]))


def _in_list(
    attribute: str,
    member: str,
    told_by: dict[str, str],
    is_under: Callable[[Values, Values], bool] = lambda key, item: True,
) -> MadeUpName:
    """For a type whose read lists all of a parent's. `told_by` has properties, each with its member."""

    def meaning(kind: Any, values: Values) -> object:
        return [kind.properties[name].canonical(values.get(name) or None) for name in told_by]

    def listed(kind: Any, key: Values, prefix: str) -> dict[str, object]:
        found = {}
        for item in kind.items(kind.finds, kind.whole_key(key)):
            if _is_made_up(item[member], prefix) and is_under(key, item):
                document = kind.tidied(item)
                found[item[member]] = meaning(kind, {name: document.get(path) for name, path in told_by.items()})
        return found

    return MadeUpName(attribute, tuple(told_by), listed, meaning)


def _is_for_function(key: Values, statement: Values) -> bool:
    """And not for one of its versions, which often has a statement that says the same."""
    return f":{statement.get('Resource', key['function_name'])}".endswith(f":{key['function_name']}")


PERMISSION = _in_list(
    "statement_id",
    "Sid",
    {"action": "Action", "principal": "Principal", "source_arn": "SourceArn", "source_account": "SourceAccount"},
    _is_for_function,
)
ALIAS = replace(_in_list("name", "AliasName", {"target_key_id": "TargetKeyId"}), prefix="alias/")
TARGET = _in_list("target_id", "Id", {"arn": "Arn", "input": "Input", "input_path": "InputPath"})
