"""What Aurora and ElastiCache share: changes that wait for the maintenance window, and count as made meanwhile."""

from __future__ import annotations

import secrets
from dataclasses import replace
from typing import Any, ClassVar

from gitstate.sdk import Desired, Live, Query, State, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, DeclaredType, Patch, Scalar, described, in_tag, member
from gitstate_aws.declared.calling import Calling
from gitstate_aws.declared.members import Member, members_of
from gitstate_aws.fields import BOOLEAN, TEXT, matching, number
from gitstate_aws.resource import Problems
from gitstate_aws.secret_values import VERSION_TAG

IDENTIFIER = r"^(?=.{1,%d}$)[a-zA-Z](-?[a-zA-Z0-9])*$"
TIME = r"\d\d:\d\d"

APPLY_IMMEDIATELY = in_tag(
    "gitstate:apply-immediately",
    BOOLEAN,
    "Whether changes are made at once, and not in the maintenance window.",
    default=False,
)
MAINTENANCE_WINDOW = member(
    "PreferredMaintenanceWindow",
    "In UTC, such as `sun:04:00-sun:05:00`.",
    pattern=f"^[a-zA-Z]{{3}}:{TIME}-[a-zA-Z]{{3}}:{TIME}$",
    spell=str.lower,
    open_ended=True,
)


def final_snapshot(doc: str) -> Member:
    return in_tag("gitstate:final-snapshot-identifier", matching(IDENTIFIER % 246), doc, default=None)


def write_only(name: str, path: str, doc: str, **options: Any) -> dict[str, Member]:
    """`NAME_wo` and its version."""
    value, version = f"{name}_wo", f"{name}_wo_version"
    doc = f"{doc} No plan reads it. It is sent at creation, and when `{version}` or its source changes."
    return {
        value: member(path, doc, sensitive=True, sent_with=version, **options),
        version: in_tag(VERSION_TAG, number(0), f"Change this number to send `{value}` again.", default=None),
    }


def unpaired(properties: Values, name: str) -> Problems:
    if f"{name}_version" in properties and name not in properties:
        yield f"{name}_version", f"`{name}_version` needs `{name}`"


def instruction(doc: str, path: str = "") -> Member:
    return member(path, doc, shape=Scalar(TEXT), create_only=True, procedural=True)


def needs(properties: Values, switch: str, *names: str) -> Problems:
    """For settings that AWS refuses, or doesn't report, while another is off."""
    if not properties.get(switch):
        yield from ((name, f"`{name}` needs `{switch}`") for name in names if properties.get(name))


class Modify(Patch):
    """The call that takes `ApplyImmediately`."""

    def __init__(self, operation: str) -> None:
        super().__init__(Call(operation, ApplyImmediately="{apply_immediately}"))

    def body(self, api: Calling, live: Live, wanted: Values, changes: Values) -> dict[str, Any]:
        assert isinstance(api, Deferring)
        beside = {name: wanted.get(name) for name in api.sent_beside(wanted, changes)}
        beside = {name: value for name, value in beside.items() if value is not None}
        return super().body(api, live, wanted, {**beside, **changes})

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        super().apply(api, live, wanted, changes)
        # It goes on reading as available for some seconds, which would end the wait before the work began.
        runtime = api.connection.runtime
        for _ in runtime.attempts(runtime.lag * 2):
            (found,) = api.find([Query(described(live).key)])
            if not found or found[0].state is not State.READY:
                return
            pending = described(found[0]).document["Pending"]
            if not (pending if wanted["apply_immediately"] else pending.keys() & {"MasterUserPassword", "Port"}):
                return


class Deferring(DeclaredType):
    """Its `tidied` gives the settings as they will be, and those that are still to come as `Pending`."""

    together: ClassVar[tuple[str, ...]] = ()
    """Groups of properties, separated by spaces, that the API wants all of if one changes."""

    def sent_beside(self, wanted: Values, changes: Values) -> set[str]:
        return {name for group in self.together if changes.keys() & group.split() for name in group.split()}

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        kept = {
            name: changes[name] for name, spec in members_of(self.properties).items() if spec.tag and name in changes
        }
        live = replace(live, properties={**live.properties, **kept})  # they govern the other changes of this commit
        named = {"tags", *kept, *(name for update in self.updates for name in update.places)}
        if kept.get("apply_immediately") and described(live).document["Pending"] and changes.keys() <= named:
            modify = next(each for each in self.updates if isinstance(each, Modify))
            modify.apply(self, live, live.properties, {})
        super().update(live, desired, changes)

    def delete_with_snapshot(self, live: Live, parameter: str, name: str, taken: str) -> None:
        """An earlier object of this name may have left a snapshot, which must stay."""
        facts = self.facts(live)
        if not self.send(self.deletes.ignoring([taken]), facts, {parameter: name}):
            self.send(self.deletes, facts, {parameter: f"{name}-{secrets.token_hex(4)}"})


def pending_in(document: Reply) -> Reply:
    return {name: value for name, value in document.get("PendingModifiedValues", {}).items() if value not in ({}, [])}
