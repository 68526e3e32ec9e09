from __future__ import annotations

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Output, Permissions, ProviderError, Query, State, Values, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import Tagged
from gitstate_aws.fields import KEY_ACTIONS, TEXT, allow, flag, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.databases import db_settings, rds
from gitstate_aws.secret_values import SecretValue
from gitstate_aws.tags import Tags

_IDENTIFIER = r"^(?=.{1,%d}$)[a-zA-Z](-?[a-zA-Z0-9])*$"
_PASSWORD = SecretValue("password", generates=False)

# RDS has nowhere to keep these, and a delete comes after the config has gone, so each is kept in a tag.
_INSTRUCTIONS = {
    "apply_immediately": flag("Whether changes are made at once, and not in the maintenance window.", default=False),
    "allow_major_version_upgrade": flag("Whether `engine_version` may move to another major one.", default=False),
    "skip_final_snapshot": flag("Whether a delete leaves no snapshot.", default=False),
    "final_snapshot_identifier": text("Its name, by default `NAME-final`.", _IDENTIFIER % 246, default=None),
}
_TAGS = {name: f"gitstate:{name.replace('_', '-')}" for name in _INSTRUCTIONS}
_LAST = {"apply_immediately", _PASSWORD.version}  # recorded only once RDS has acted on them

_GOING = ("deleting", "delete-precheck")
_NO_SNAPSHOT = ("failed", "incompatible-restore", "incompatible-network")
_BROKEN = ("failed", "incompatible-", "inaccessible-", "insufficient-capacity", "restore-error", "upgrade-failed")
_BACKGROUND = ("storage-optimization", "storage-initialization")  # it is in use meanwhile, which can be for a day
_AT_REST = ("available", "stopped", "storage-full", *_BACKGROUND, *_BROKEN)


class DbInstance(NamedResource, Tagged):
    name = "aws.db_instance"
    doc = "A database server in RDS, outside a cluster. Its `id` is its name, in lower case."
    example = """\
database:
  type: aws.db_instance
  key: {name: shop}
  properties:
    engine: postgres
    engine_version: 17
    instance_class: db.t4g.micro
    allocated_storage: 20
    max_allocated_storage: 100
    username: shop
    manage_master_user_password: true
    backup_retention_period: 7
"""
    notes = """\
A database always counts as holding data, so it is deleted or replaced only with `deletion: force`. Even then RDS takes
a final snapshot, which gitstate never deletes; if its name is taken, eight random characters are added. The automated
backups go with the database, and the snapshot is readable only while its KMS key exists. A new name or a replace gives
an empty database. gitstate never lifts `deletion_protection`.

`apply_immediately`, `allow_major_version_upgrade`, `skip_final_snapshot`, `final_snapshot_identifier` and
`password_wo_version` are kept in `gitstate:` tags. A delete or replace obeys the tags, so apply a change to the final
snapshot, or to `deletion_protection`, in an earlier run. The snapshot is skipped only if the newest declaration agrees,
and the plan then shows `final_snapshot: false`.

Without `apply_immediately`, RDS keeps changes that would interrupt the database, such as a new class, version or size,
for the maintenance window. They count as made, so a second run does nothing; turning it on makes them at once.

`engine_version` and `allocated_storage` are least values: a minor upgrade or autoscaling is not drift, and a commit
that lowers the size or the minor version is refused. A `gp3` volume that reaches 400 GiB (Oracle's, 200) gets RDS's
higher baseline, unless `iops` and `storage_throughput` are declared.

A stopped database stays stopped: only its tags can change, and a delete that needs a final snapshot is refused. The
`kms:` and `secretsmanager:` permissions are for encryption and a managed password. Aurora is `aws.rds_cluster`. Read
replicas and restores are not offered; a database restored by hand can be adopted.

moto has no waiting changes or states in between, and ignores changes to `port` and `performance_insights_enabled`, so
the tests' own layer plays those.
"""
    key = {"name": text("The identifier. RDS ignores its case.", _IDENTIFIER % 63, required=True, normalize=str.lower)}
    properties = {
        **db_settings.FIELDS,
        **_PASSWORD.fields({**TEXT, "minLength": 8, "maxLength": 255}),
        **_INSTRUCTIONS,
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The database's ARN.", identifies=True, from_key=True),
        "address": Output("Its host name."),
        "endpoint": Output(
            "`ADDRESS:PORT`. The property `port` can be referred to as well.", recognizable=True, changes_with=("port",)
        ),
        "hosted_zone_id": Output("The zone of its host name, for an alias record."),
        "resource_id": Output("An id that a later database of this name won't have, for `rds-db:connect`."),
        "master_user_secret_arn": Output(
            "The secret with `username` and `password`, while RDS manages it.",
            recognizable=True,
            changes_with=("manage_master_user_password", _PASSWORD.version),
        ),
        "engine_version_actual": Output("The version that runs now.", changes_with=("engine_version",)),
        "status": Output("Such as `available` or `stopped`."),
    }
    for_keys = ("endpoint", "master_user_secret_arn")
    for_endpoints = ("address", "port")
    permissions = allow(
        "rds",
        read="DescribeDBInstances",
        write="CreateDBInstance ModifyDBInstance DeleteDBInstance CreateDBSnapshot AddTagsToResource"
        " RemoveTagsFromResource",
        also=Permissions(
            write=(
                *("iam:CreateServiceLinkedRole", "iam:PassRole", *KEY_ACTIONS, "kms:GenerateDataKey"),
                *("secretsmanager:CreateSecret", "secretsmanager:TagResource"),
            )
        ),
    )
    plain = """
        engine engine_version instance_class kms_key_id db_name username master_user_secret_kms_key_id
        db_subnet_group_name vpc_security_group_ids parameter_group_name license_model ca_cert_identifier
        backup_window maintenance_window enabled_cloudwatch_logs_exports monitoring_role_arn
        final_snapshot_identifier option_group_name"""
    settles = True
    timeout = 4800

    service = "rds"
    protection = "deletion_protection"
    tag_calls = rds.TAGS_IN_DOCUMENT
    absent = ("DBInstanceNotFound",)
    passing = {
        "InvalidDBInstanceState": 4,
        "DBSubnetGroupNotFoundFault": 1,
        "KMSKeyNotAccessibleFault": 1,
        "InvalidParameterValue:IAM role ARN value is invalid": 4,
        "InvalidParameterValue:ENHANCED_MONITORING": 4,
    }

    _saved: frozenset[str] = frozenset()  # those whose newest declaration wants a final snapshot

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        newest = {str(each.key.get("name")).lower(): each.properties for each in reversed([*head, *past])}
        self._saved = frozenset(name for name, wanted in newest.items() if not wanted.get("skip_final_snapshot"))

    def predict(self, key: Values) -> Values:
        name = key["name"].lower()
        return {"id": name, "arn": self.connection.arn("rds", f"db:{name}")}

    def read(self, query: Query) -> Live | None:
        item = self._describe(query.key["name"].lower())
        if item.get("DBClusterIdentifier") and not query.lookup:  # its mark is an `aws.rds_cluster_instance`'s
            return None
        return self._parse(item, tags.from_pairs(item.get("TagList"))) if item else None

    def _describe(self, name: str) -> Reply:
        return next(iter(self.api.get("DescribeDBInstances", DBInstanceIdentifier=name).get("DBInstances", ())), {})

    def scan(self) -> Iterable[Query]:
        """Config can't describe a replica, but `gitstate tf` may have marked one."""
        return [
            Query({"name": item["DBInstanceIdentifier"]})
            for item in self.api.items("DescribeDBInstances", "DBInstances")
            if not item.get("DBClusterIdentifier")
            if not item.get("ReadReplicaSourceDBInstanceIdentifier")
            or tags.OWNER in tags.from_pairs(item.get("TagList"))
        ]

    def _parse(self, item: Reply, tagged: Tags) -> Live:
        status, endpoint = item["DBInstanceStatus"], item.get("Endpoint", {})
        kept: dict[str, Any] = {name: tagged.get(tag) == "true" for name, tag in _TAGS.items()}
        kept["final_snapshot_identifier"] = tagged.get(_TAGS["final_snapshot_identifier"])
        outputs = {
            "arn": item["DBInstanceArn"],
            "address": endpoint.get("Address"),
            "endpoint": f"{endpoint['Address']}:{endpoint['Port']}" if "Address" in endpoint else None,
            "hosted_zone_id": endpoint.get("HostedZoneId"),
            "resource_id": item.get("DbiResourceId"),
            "master_user_secret_arn": item.get("MasterUserSecret", {}).get("SecretArn"),
            "engine_version_actual": item.get("EngineVersion"),
            "status": status,
        }
        properties = {**db_settings.parse(item), **kept, **_PASSWORD.recorded(tagged)}
        live = self.live(item["DBInstanceIdentifier"], tagged, properties, outputs, _state(item))
        if kept["skip_final_snapshot"] and live.id not in self._saved:
            live = replace(live, on_delete={"final_snapshot": False})
        if status == "stopped":
            live = replace(live, withheld=frozenset({_PASSWORD.write_only}))
        # One that never came up has every declared value, and must not pass for made.
        return replace(live, unfinished=frozenset({"instance_class"})) if _never_started(live) else live

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        tagged = tags.at_creation(desired) | {tag: value for tag, value in _tag_edits(wanted).items() if value}
        reply = self.api.write(
            "CreateDBInstance",
            taken=["DBInstanceAlreadyExists"],
            DBInstanceIdentifier=desired.key["name"].lower(),
            MasterUserPassword=_PASSWORD.initial(wanted),
            Tags=tags.to_pairs(tagged),
            **db_settings.creation(wanted),
        )
        return self._parse(reply["DBInstance"], tagged)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        wanted, status = {**live.properties, **desired.properties, **changes}, live.outputs["status"]
        # Before anything can fail, since a broken database can be deleted only with `skip_final_snapshot`.
        self.retag(live, _tag_edits({name: changes[name] for name in changes.keys() & _TAGS.keys() - _LAST}))
        if _never_started(live):
            raise ProviderError(
                f"the database never started: its status is {status}",
                f"See why with `aws rds describe-events --source-type db-instance --source-identifier {live.id}`,"
                " then delete it and run again.",
            )
        request = db_settings.modification(live.properties, desired.properties, changes)
        if changes.keys() & {_PASSWORD.write_only, "manage_master_user_password"} and _PASSWORD.write_only in wanted:
            request["MasterUserPassword"] = wanted[_PASSWORD.write_only]
        if "engine_version" in changes:
            request["AllowMajorVersionUpgrade"] = wanted["allow_major_version_upgrade"]
        if request and status == "stopped":
            raise ProviderError("the database is stopped, and RDS changes only one that runs", _how_to_start(live))
        if request or (changes.get("apply_immediately") and self._describe(live.id).get("PendingModifiedValues")):
            self._modify(live.id, request, wanted["apply_immediately"])
        self.retag(live, _tag_edits({name: changes[name] for name in changes.keys() & _LAST}))

    def _modify(self, name: str, request: Values, at_once: bool) -> None:
        self.api.write("ModifyDBInstance", DBInstanceIdentifier=name, ApplyImmediately=at_once, **request)
        # It goes on reading as available for some seconds, which would end the wait before the work began.
        runtime, managed = self.connection.runtime, request.get("ManageMasterUserPassword")
        for _ in runtime.attempts(runtime.lag * 2):
            item = self._describe(name)
            pending = item.get("PendingModifiedValues", {}).keys()
            due = pending if at_once else pending & {"MasterUserPassword", "Port"}
            if not item or _state(item) is not State.READY:
                return
            if not due and managed in (None, "MasterUserSecret" in item):
                return

    def mark(self, live: Live, owner: str | None) -> None:
        if owner is None and live.properties["skip_final_snapshot"]:  # or the next owner would inherit it unseen
            self.retag(live, {_TAGS["skip_final_snapshot"]: None})
        super().mark(live, owner)

    def contents(self, live: Live) -> str | None:
        return f"data that {'no' if _skips_snapshot(live) else 'only a'} final snapshot would keep"

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if live.outputs["status"] in _NO_SNAPSHOT and not _skips_snapshot(live):
            why = f"its status is {live.outputs['status']}, so RDS can take no final snapshot"
            return why, "To do without one, first apply a commit that gives it `skip_final_snapshot: true`."
        if live.outputs["status"] == "stopped" and not _skips_snapshot(live):
            return "it is stopped, and RDS takes a final snapshot only of one that runs", _how_to_start(live)
        return super().obstacle(live)

    def remove(self, live: Live, force: bool) -> None:
        def delete(*unless: str, **how: Any) -> Reply:
            return self.api.write("DeleteDBInstance", unless=unless, DBInstanceIdentifier=live.id, **how)

        snapshot = live.properties["final_snapshot_identifier"] or f"{live.id}-final"
        if _skips_snapshot(live):
            delete(SkipFinalSnapshot=True)
        elif not delete("DBSnapshotAlreadyExists", FinalDBSnapshotIdentifier=snapshot):
            delete(FinalDBSnapshotIdentifier=f"{snapshot}-{secrets.token_hex(4)}")

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return db_settings.declarable({name: value for name, value in properties.items() if name != _PASSWORD.version})

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from _PASSWORD.conflicts(properties, required=False)
        known = {name: value for name, value in properties.items() if is_known(value)}
        own_password = _PASSWORD.write_only in properties
        if known.get("manage_master_user_password") is own_password:
            yield "manage_master_user_password", "it must be true without `password_wo`, and false with it"
        if own_password and "master_user_secret_kms_key_id" in properties:
            yield "master_user_secret_kms_key_id", "with `password_wo` there is no secret to encrypt"
        if known.get("storage_encrypted") is False and "kms_key_id" in properties:
            yield "kms_key_id", "`kms_key_id` needs `storage_encrypted: true`"
        if known.get("monitoring_interval") and "monitoring_role_arn" not in properties:
            yield "monitoring_interval", "`monitoring_interval` needs `monitoring_role_arn`"
        if "monitoring_role_arn" in properties and properties.get("monitoring_interval", 0) == 0:
            yield "monitoring_role_arn", "`monitoring_role_arn` needs a `monitoring_interval` above 0"
        if 0 < known.get("max_allocated_storage", 0) <= known.get("allocated_storage", 0):
            yield "max_allocated_storage", "it must be above `allocated_storage`, or 0"
        if known.get("multi_az") and "availability_zone" in properties:
            yield "availability_zone", "with `multi_az`, RDS chooses the zones"
        if known.get("engine", "").lower().startswith("aurora"):
            yield "engine", "for Aurora, declare an `aws.rds_cluster` and an `aws.rds_cluster_instance`"


def _tag_edits(values: Values) -> dict[str, Any]:
    kept = {tag: values[name] for name, tag in _TAGS.items() if name in values}
    edits = {tag: "true" if value is True else value or None for tag, value in kept.items()}
    return edits | _PASSWORD.version_tag(values)


def _skips_snapshot(live: Live) -> bool:
    """Only if the plan said so, and nobody has taken the tag off since."""
    return live.on_delete.get("final_snapshot") is False and bool(live.properties.get("skip_final_snapshot"))


def _how_to_start(live: Live) -> str:
    return f"Start it with `aws rds start-db-instance --db-instance-identifier {live.id}`, and run again."


def _never_started(live: Live) -> bool:
    return bool(live.outputs["status"].startswith(_BROKEN)) and live.outputs["address"] is None


def _state(item: Reply) -> State:
    status = item["DBInstanceStatus"]
    if status in _GOING:
        return State.GOING
    # Dependents need the secret, and a security group can't be deleted until it is off.
    parts = {item.get("MasterUserSecret", {}).get("SecretStatus")}
    parts |= {group.get("Status") for group in item.get("VpcSecurityGroups", ())}
    settling = status == "available" and parts & {"creating", "adding", "removing"}
    return State.READY if status.startswith(_AT_REST) and not settling else State.BUSY
