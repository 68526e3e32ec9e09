"""What the parameter groups of RDS, Aurora and ElastiCache share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Field, Live, State, Values
from gitstate_aws import additions
from gitstate_aws.client import Reply, batches
from gitstate_aws.declared import Call, DeclaredType, Items, Parts, Read, Record, Scalar, Slot, described, keyed, member
from gitstate_aws.declared.calling import Calling
from gitstate_aws.declared.members import members_of
from gitstate_aws.declared.updates import Update
from gitstate_aws.fields import TEXT, one_of

NOTES = """\
`parameter` is the whole list: any other that was set goes back to its default. A group that is in use can't be
replaced, so give it a new name along with a new `family` or `description`. gitstate restarts nothing.
"""
_MOST = 20  # in one call


def name_key(path: str) -> dict[str, Field]:
    pattern = r"^(?=.{1,255}$)[a-zA-Z](-?[a-zA-Z0-9.])*$"
    return {"name": keyed(path, "The group's name. AWS ignores its case.", pattern=pattern, spell=str.lower)}


def description(path: str = "Description") -> Field:
    schema = {**TEXT, "minLength": 1}
    return member(
        path, "What the group is for.", schema=schema, default="Managed by gitstate", always=True, immutable=True
    )


def _meaning(parameters: list[Values]) -> list[Values]:
    """`apply_method` says how a value is sent. What reads give for it is unrelated."""
    values = {each["name"].lower(): each.get("value", "") for each in parameters}
    if len(values) < len(parameters):
        raise ValueError("a parameter is given twice")
    return [{"name": name, "value": value} for name, value in sorted(values.items())]


def fields(family_path: str, family: str, *, has_methods: bool) -> dict[str, Field]:
    slots = {
        "name": Slot("ParameterName", Scalar(TEXT), True),
        "value": Slot("ParameterValue", Scalar(TEXT, default=""), True),
    }
    doc = "The values that differ from the family's."
    if has_methods:
        slots["apply_method"] = Slot("ApplyMethod", Scalar(one_of("immediate", "pending-reboot")))
        doc += " `apply_method` is for the next change to one: by default `immediate`, where the parameter allows that."
    return {
        "family": member(
            family_path, f"The engine and version, such as `{family}`.", required=True, immutable=True, spell=str.lower
        ),
        "description": description(),
        "parameter": member("Shown", doc, shape=Items(Record(slots)), normalize=_meaning, default=[]),
    }


def reads(operation: str) -> list[Read]:
    """All of them: one that is set to its default doesn't count as the user's."""
    return [Read(operation, "Parameters", into="Parameters", only="parameter")]


def set_by_hand(operation: str) -> Parts:
    listing = Read(operation, "Parameters[?Source == 'user'].ParameterName", Source="user")
    return Parts("parameters that no commit declared", listing, "the parameter {item}", declared_in="parameter.name")


class Parameters(Update):
    def __init__(self, noun: str, member: str = "Parameters") -> None:
        super().__init__("parameter")
        self.sets, self.resets, self.member = Call(f"Modify{noun}"), Call(f"Reset{noun}"), member

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        known = {each["ParameterName"].lower(): each for each in described(live).document.get("Parameters", ())}
        declared = {each["name"].lower(): each for each in changes["parameter"]}

        def entry(name: str, given: Values) -> Values:
            about = known.get(name, {})
            result = {"ParameterName": about.get("ParameterName") or given["name"]}
            if self.member == "Parameters":
                usual = "pending-reboot" if about.get("ApplyType") == "static" else "immediate"
                result["ApplyMethod"] = given.get("apply_method", usual)
            return result | ({"ParameterValue": given["value"]} if given else {})

        changed = [
            name for name, each in declared.items() if known.get(name, {}).get("ParameterValue", "") != each["value"]
        ]
        dropped = [name for name, each in known.items() if each.get("Source") == "user" and name not in declared]
        for call, names in ((self.sets, changed), (self.resets, dropped)):
            for batch in batches(sorted(names, key=_checked_together_first), _MOST):
                api.send(call, api.facts(live), {self.member: [entry(name, declared.get(name, {})) for name in batch]})

    def calls(self) -> Iterable[Call]:
        return self.sets, self.resets


def _checked_together_first(name: str) -> tuple[bool, str]:
    """RDS refuses a call that leaves a character set and its collation at odds, and likewise these others."""
    return not any(word in name for word in ("character_set", "collation", "gtid", "ssl_m", "binlog")), name


class ParameterGroup(DeclaredType):
    id = "{name}"
    plain = "family parameter"

    _declared: Mapping[str, set[str]] = {}  # each group's parameters at the head

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        def names(desired: Desired) -> set[str]:
            declared = additions.declared(Live("", None, declared=[desired.properties]), "parameter", "name")
            return {name.lower() for name in declared}

        self._declared = {str(each.key.get("name")).lower(): names(each) for each in head}

    def tidied(self, document: Reply) -> Reply:
        declared = self._declared.get(members_of(self.key)["name"].found_in(document), ())
        shown = [
            {"ParameterName": each["ParameterName"], "ParameterValue": each.get("ParameterValue")}
            for each in document.get("Parameters", ())
            if "ParameterName" in each and (each.get("Source") == "user" or each["ParameterName"].lower() in declared)
        ]
        return document | {"Shown": shown}

    def create(self, desired: Desired) -> Live:
        """Read again, since the update needs to know which parameters are static."""
        return replace(super().create(desired), state=State.BUSY)
