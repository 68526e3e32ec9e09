from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Field, Live, Permissions, Values, is_known
from gitstate_aws import additions
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Entries,
    Items,
    Parts,
    Patch,
    Read,
    Record,
    Scalar,
    Sighting,
    Slot,
    arn,
    described,
    in_tag,
    member,
    paths,
)
from gitstate_aws.declared.calling import Calling
from gitstate_aws.fields import TEXT, number
from gitstate_aws.resource import Problems
from gitstate_aws.resources.databases import deferred, parameter_groups, rds
from gitstate_aws.secret_values import VERSION_TAG

_MASKED = "option_settings_wo"
_SETTING = Record({"name": Slot("Name", Scalar(TEXT), True), "value": Slot("Value", Scalar(TEXT, default=""), True)})
_OPTION = Record(
    {
        "option_name": Slot("OptionName", Scalar(TEXT), True),
        "option_settings": Slot("OptionSettings", Items(_SETTING), default=[], read="Shown"),
        "port": Slot("Port", Scalar(number(1, 65535))),
        "version": Slot("OptionVersion", Scalar(TEXT)),
        "vpc_security_group_memberships": Slot(
            "VpcSecurityGroupMemberships", Items(Scalar(TEXT)), read="VpcSecurityGroupMemberships[].VpcSecurityGroupId"
        ),
    }
)


def _is_changed(setting: Values) -> bool:
    return (
        setting.get("IsModifiable", True)
        and "DefaultValue" in setting
        and setting.get("Value") not in (setting["DefaultValue"], "****")
    )


class _Options(Patch):
    def body(self, api: Calling, live: Live, wanted: Values, changes: Values) -> dict[str, Any]:
        before = {each["OptionName"]: each for each in described(live).document.get("Options", ())}
        options, masked = [_OPTION.write(each, None) for each in wanted["option"]], wanted.get(_MASKED) or {}
        for option in options:
            passwords = masked.get(option["OptionName"], {})
            option["OptionSettings"] += [{"Name": name, "Value": value} for name, value in passwords.items()]
            given = {each["Name"] for each in option["OptionSettings"]}
            old = filter(_is_changed, before.pop(option["OptionName"], {}).get("OptionSettings", ()))
            option["OptionSettings"] += [
                {"Name": each["Name"], "Value": each["DefaultValue"]} for each in old if each["Name"] not in given
            ]
        if "option" not in changes:
            options, before = [option for option in options if option["OptionName"] in masked], {}
        included = [{name: value for name, value in option.items() if value != []} for option in options]
        return {"OptionsToInclude": included or None, "OptionsToRemove": sorted(before) or None}


class OptionGroup(DeclaredType):
    name = "aws.db_option_group"
    doc = "Extra features of a database engine, such as an audit log. Its `id` is its name, in lower case."
    example = """\
audit:
  type: aws.db_option_group
  key: {name: shop-audit}
  properties:
    engine_name: mysql
    major_engine_version: "8.0"
    option:
      - option_name: MARIADB_AUDIT_PLUGIN
"""
    notes = """\
Changes reach the databases at once, and some options restart them. RDS masks a setting that is a password, so that
goes in `option_settings_wo`, as in `{OEM_AGENT: {AGENT_REGISTRATION_PASSWORD: ...}}`. No emulator masks one, so tests
check only the requests for that and `option_settings_wo_version`.

RDS refuses to delete a group while a snapshot refers to it, so a run warns and leaves it, and `orphans` lists it once
the snapshots are gone. The run that deletes a database with a final snapshot, or moves it to another group, learns this
only at the delete: it fails there, and the next run passes. `deletion: keep` releases the group instead.
"""
    key = parameter_groups.name_key("OptionGroupName")
    properties = {
        "engine_name": member(
            "EngineName", "Such as `mysql` or `oracle-ee`.", required=True, immutable=True, spell=str.lower
        ),
        "major_engine_version": member("MajorEngineVersion", "Such as `8.0` or `19`.", required=True, immutable=True),
        "option_group_description": parameter_groups.description("OptionGroupDescription"),
        "option": member(
            "Options",
            "All its options. A setting that is left out has its default.",
            shape=Items(_OPTION),
            default=[],
            holds="aws.security_group",
            guarded=lambda options: [
                each["value"] for option in options or () for each in option.get("option_settings", ())
            ],
        ),
        _MASKED: Field(
            Entries(Entries()).describe(),
            "By option, the settings that no plan can read. They are sent when their version or their source changes.",
            sensitive=True,
            sent_with=f"{_MASKED}_version",
        ),
        f"{_MASKED}_version": in_tag(
            VERSION_TAG, number(0), f"Change this number to send `{_MASKED}` again.", default=None
        ),
    }
    outputs = {"arn": arn("rds:og:{name}")}
    permissions = Permissions(
        read=("rds:DescribeDBSnapshots", "rds:DescribeDBInstances"),
        write=("iam:CreateServiceLinkedRole", "iam:PassRole"),
    )
    plain = "*_engine_version option_group_description option.version option.vpc_security_group_memberships"

    service = "rds"
    id = "{name}"
    finds = Read("DescribeOptionGroups", "OptionGroupsList")
    built_in = "starts_with(OptionGroupName || '', 'default:')"
    creates = Create("CreateOptionGroup", "OptionGroup", taken="OptionGroupAlreadyExistsFault")
    updates = [_Options(Call("ModifyOptionGroup", ApplyImmediately=True), f"option {_MASKED}")]
    deletes = Call("DeleteOptionGroup")
    tag_calls = rds.TAG_CALLS
    data = [
        Parts(
            "options that no commit declared",
            "Options[].OptionName",
            "the option {item}",
            declared_in="option.option_name",
        )
    ]
    absent = ("OptionGroupNotFoundFault",)
    passing = {"InvalidOptionGroupStateFault": 6, "InvalidParameterValue:IAM role ARN value is invalid": 4}

    _declared: Mapping[str, Any] = {}  # each group's newest `option`
    _removed: frozenset[str] = frozenset()  # the groups that only history has

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from deferred.unpaired(properties, _MASKED)
        config = Live("", None, declared=[properties])
        for name in sorted(additions.declared(config, "option", "option_settings", "name")):
            if name.endswith("PASSWORD"):
                yield "option", f"RDS never shows {name} again, so it belongs in `{_MASKED}`"
        if is_known(paths.get(properties, "option[].option_name || option")):
            options = additions.declared(config, "option", "option_name")
            for name in sorted(additions.declared(config, _MASKED) - options):
                yield _MASKED, f"`option` doesn't have {name}"

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._declared = {
            str(each.key.get("name")).lower(): each.properties["option"]
            for each in reversed([*head, *past])
            if "option" in each.properties
        }
        before, now = (frozenset(str(each.key.get("name")).lower() for each in side) for side in (past, head))
        self._removed = before - now

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        if live and live.id in self._removed and (snapshot := self._lasting_snapshot(live.id)):
            return replace(live, lingers=f"is in use by the snapshot {snapshot}")
        return live

    def _lasting_snapshot(self, group: str) -> str | None:
        """An automated one goes with its database, unless that has moved on to another group."""
        listed = self.api.items("DescribeDBSnapshots", "DBSnapshots")
        snapshots = [each for each in listed if each.get("OptionGroupName") == group]
        moved = {
            each.get("DBInstanceIdentifier")
            for each in (self.api.items("DescribeDBInstances", "DBInstances") if snapshots else ())
            if group not in (one.get("OptionGroupName") for one in each.get("OptionGroupMemberships", ()))
        }
        lasting = (
            each
            for each in snapshots
            if each.get("SnapshotType") != "automated" or each.get("DBInstanceIdentifier") in moved
        )
        return next((each.get("DBSnapshotIdentifier") for each in lasting), None)

    def tidied(self, document: Reply) -> Reply:
        """RDS lists every setting. Those that count are declared, or differ from their default."""
        options = self._declared.get(document.get("OptionGroupName", ""))
        options = [each for each in options if isinstance(each, dict)] if isinstance(options, list) else []

        def shown(option: Values) -> list[Values]:
            own = [each for each in options if each.get("option_name") == option.get("OptionName")]
            declared = additions.declared(Live("", None, declared=own), "option_settings", "name")
            return [
                each for each in option.get("OptionSettings", ()) if each.get("Name") in declared or _is_changed(each)
            ]

        return document | {"Options": [each | {"Shown": shown(each)} for each in document.get("Options", ())]}
