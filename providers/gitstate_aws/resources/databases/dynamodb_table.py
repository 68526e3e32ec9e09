from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Field, Links, Live, Output, Permissions, Query, State, Unfinished, Values, is_known
from gitstate_aws import additions, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import TagCalls, Tagged
from gitstate_aws.fields import (
    BOOLEAN,
    KEY_ACTIONS,
    TEXT,
    allow,
    flag,
    integer,
    matching,
    one_of,
    present,
    record,
    text,
)
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.databases import table_indexes as indexes
from gitstate_aws.resources.databases import table_steps
from gitstate_aws.resources.scaling import scaled
from gitstate_aws.tags import Tags

_GLOBAL, _LOCAL = "global_secondary_index", "local_secondary_index"
_IN_BETWEEN = ("CREATING", "DELETING")
_ARCHIVED = ("ARCHIVING", "ARCHIVED")  # its key was out of reach for a week
_SETTINGS = ("ttl", "point_in_time_recovery")  # each with calls of its own
_CREATION_PATIENCE = 4


def _ttl(value: Values) -> Values:
    if not value.get("enabled", True):
        return {"enabled": False}
    if not value.get("attribute_name"):
        raise ValueError("`attribute_name` is needed unless `enabled` is false")
    return {"attribute_name": value["attribute_name"], "enabled": True}


def _retyped(before: Values | None, after: Values | None) -> bool:
    return any((after or {}).get(name, kind) != kind for name, kind in (before or {}).items())


class Table(NamedResource, Tagged):
    name = "aws.dynamodb_table"
    doc = "A DynamoDB table. Its `id` is its name."
    example = """\
orders:
  type: aws.dynamodb_table
  key: {name: shop-orders}
  properties:
    hash_key: id
    attributes: {id: S, customer: S}
    billing_mode: PAY_PER_REQUEST
    global_secondary_index:
      - {name: by-customer, hash_key: customer}
    ttl: {attribute_name: expires}
    point_in_time_recovery: true
"""
    notes = """\
A table with items, or with a global index that no commit declared, is deleted or replaced only with `deletion: force`.
gitstate scans for an item, since DynamoDB's own count is hours old, and an archived table counts as having some. It
never lifts `deletion_protection_enabled`, and refuses the plan: first apply it as `false`.

DynamoDB takes one change at a time, and gitstate waits for each; building an index on a large table may need a longer
`timeout`. An index whose keys or projection change is deleted and built again. To change the type of an attribute that
only an index uses without replacing the table, remove both in one commit and add them back in the next.

AWS refuses a second change to `ttl` within an hour, so moving it to another attribute takes two runs. With auto
scaling, list `read_capacity` and `write_capacity` under `ignore`, which covers those of the indexes too. The `kms:`
permissions are needed only with a key of your own.

moto ignores changes to `table_class` and `server_side_encryption`, and refuses a table's second stream, so these are
tested only with botocore's Stubber.
"""
    key = {"name": text("The table's name.", indexes.NAME, required=True)}
    properties = {
        "hash_key": text("The partition key's attribute.", required=True, immutable=True),
        "range_key": text("The sort key's attribute.", default=None, immutable=True),
        "attributes": Field(
            {"type": "object", "additionalProperties": one_of("S", "N", "B")},
            "The type of each attribute in a key of the table or of an index. Changing one's type needs a new table.",
            required=True,
            immutable=_retyped,
        ),
        "billing_mode": Field(
            one_of("PAY_PER_REQUEST", "PROVISIONED"),
            "Without it, a new table is `PROVISIONED` only if it has capacities.",
        ),
        "read_capacity": integer("Provisioned read units.", 1),
        "write_capacity": integer("Provisioned write units.", 1),
        _GLOBAL: Field(
            indexes.GLOBAL,
            "Global indexes. `projection_type` defaults to `ALL`. A key of several attributes goes in `key_schema`.",
            default=[],
            normalize=indexes.normalize_global,
        ),
        _LOCAL: Field(indexes.LOCAL, "Local indexes.", default=[], immutable=True, normalize=indexes.normalize),
        "stream_enabled": flag("Whether changes go to a stream.", default=False),
        "stream_view_type": Field(
            one_of("KEYS_ONLY", "NEW_IMAGE", "OLD_IMAGE", "NEW_AND_OLD_IMAGES"),
            "What the stream holds. Changing it starts a new stream.",
            default=None,
        ),
        "ttl": Field(
            record(attribute_name=TEXT, enabled=BOOLEAN),
            "The attribute that says when an item expires.",
            default={"enabled": False},
            normalize=_ttl,
        ),
        "point_in_time_recovery": flag("Whether the table can be restored to any recent moment.", default=False),
        "server_side_encryption": Field(
            record("enabled", enabled=BOOLEAN, kms_key_arn=matching("^arn:.+:key/")),
            "Encrypt with a KMS key in this account, and not with DynamoDB's own. To undo it, set `enabled: false`.",
            entries=True,
        ),
        "table_class": Field(
            one_of("STANDARD", "STANDARD_INFREQUENT_ACCESS"), "How storage is priced.", default="STANDARD"
        ),
        "deletion_protection_enabled": flag("Whether AWS refuses to delete the table.", default=False),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The table's ARN.", identifies=True, from_key=True),
        "stream_arn": Output(
            "The stream's ARN, if it has one.", recognizable=True, changes_with=("stream_enabled", "stream_view_type")
        ),
    }
    permissions = allow(
        "dynamodb",
        read="DescribeTable ListTagsOfResource DescribeTimeToLive DescribeContinuousBackups Scan",
        write="CreateTable DeleteTable UpdateTable UpdateTimeToLive UpdateContinuousBackups TagResource UntagResource",
        scan="ListTables",
        also=Permissions(read=("kms:Decrypt",), write=(*KEY_ACTIONS, "kms:Encrypt", "kms:GenerateDataKey")),
    )
    settles = True
    timeout = 3600
    plain = "hash_key range_key global_secondary_index local_secondary_index ttl server_side_encryption"

    service = "dynamodb"
    protection = "deletion_protection_enabled"
    tag_calls = TagCalls("TagResource", "UntagResource", ResourceArn="{arn}")
    absent = ("ResourceNotFoundException", "TableNotFoundException")
    passing = {"ResourceInUseException": 3, "LimitExceededException": 3, "ContinuousBackupsUnavailableException": 3}

    def predict(self, key: Values) -> Values:
        return {"id": key["name"], "arn": self.connection.arn("dynamodb", f"table/{key['name']}")}

    def scan(self) -> Iterable[Query]:
        return [Query({"name": name}) for name in self.api.items("ListTables", "TableNames")]

    def read(self, query: Query) -> Live | None:
        name = query.key["name"]
        runtime = self.connection.runtime
        # A table that is being made shows no tags, and would pass for one with no owner.
        for _ in runtime.attempts(runtime.lag * _CREATION_PATIENCE):
            table = self.api.get("DescribeTable", TableName=name).get("Table", {})
            if not table:
                return None
            tagged = self._tags(table)
            if tagged or table["TableStatus"] != "CREATING":
                break
        if table["TableStatus"] in _IN_BETWEEN:  # it has no settings to ask for
            return self._parse(table, tagged, self.defaults(*_SETTINGS))
        if table["TableStatus"] in _ARCHIVED:  # those calls would say that there is no such table
            return replace(self._parse(table, tagged, self.defaults(*_SETTINGS)), withheld=frozenset(_SETTINGS))
        more: dict[str, Any] = {}
        if "ttl" in query.wanted:
            ttl = self.api.read("DescribeTimeToLive", TableName=name)["TimeToLiveDescription"]
            enabled = ttl.get("TimeToLiveStatus") in ("ENABLED", "ENABLING")
            more["ttl"] = _ttl({"attribute_name": ttl.get("AttributeName"), "enabled": enabled})
        if "point_in_time_recovery" in query.wanted:
            backups = self.api.read("DescribeContinuousBackups", TableName=name)["ContinuousBackupsDescription"]
            status = backups.get("PointInTimeRecoveryDescription", {}).get("PointInTimeRecoveryStatus")
            more["point_in_time_recovery"] = status == "ENABLED"
        live = self._parse(table, tagged, more)
        if _GLOBAL in query.wanted:
            return live
        # Indexes that config never declared are left alone, and so are the attributes that only they use.
        used = indexes.key_names({**live.properties, _GLOBAL: ()})
        attributes = {each: kind for each, kind in live.properties["attributes"].items() if each in used}
        return replace(live, properties={**live.properties, "attributes": attributes})

    def _tags(self, table: Reply) -> Tags:
        unless = self.absent if table["TableStatus"] in (*_IN_BETWEEN, *_ARCHIVED) else ()
        return tags.from_pairs(
            self.api.items("ListTagsOfResource", "Tags", unless=unless, ResourceArn=table["TableArn"])
        )

    def _parse(self, table: Reply, tagged: Tags, more: Values) -> Live:
        mode = table.get("BillingModeSummary", {}).get("BillingMode", "PROVISIONED")
        provisioned = mode == "PROVISIONED"
        stream, encryption = table.get("StreamSpecification", {}), table.get("SSEDescription", {})
        streaming, encrypted = stream.get("StreamEnabled", False), encryption.get("Status") in ("ENABLED", "UPDATING")
        properties = {
            **indexes.parse_keys(table),
            **indexes.parse_capacity(table, provisioned),
            "billing_mode": mode,
            _GLOBAL: indexes.parse(table.get("GlobalSecondaryIndexes", ()), local=False, provisioned=provisioned),
            _LOCAL: indexes.parse(table.get("LocalSecondaryIndexes", ()), local=True, provisioned=False),
            "stream_enabled": streaming,
            "stream_view_type": stream["StreamViewType"] if streaming else None,
            "server_side_encryption": present({"enabled": encrypted, "kms_key_arn": encryption.get("KMSMasterKeyArn")}),
            "table_class": table.get("TableClassSummary", {}).get("TableClass", "STANDARD"),
            "deletion_protection_enabled": table.get("DeletionProtectionEnabled", False),
        }
        types = {each["AttributeName"]: each["AttributeType"] for each in table.get("AttributeDefinitions", ())}
        properties["attributes"] = {name: types[name] for name in sorted(indexes.key_names(properties) & types.keys())}
        outputs = {"arn": table["TableArn"], "stream_arn": table.get("LatestStreamArn") if streaming else None}
        return self.live(table["TableName"], tagged, {**properties, **more}, outputs, _state(table))

    def create(self, desired: Desired) -> Live:
        wanted, tagged = self.defaults() | self.canonical(desired.properties), tags.at_creation(desired)
        table = self.api.write(
            "CreateTable",
            taken=["ResourceInUseException"],
            TableName=desired.key["name"],
            KeySchema=indexes.render_keys(wanted),
            AttributeDefinitions=indexes.render_attributes(wanted["attributes"], wanted["attributes"]),
            BillingMode=_billing_mode(wanted) or "PAY_PER_REQUEST",
            ProvisionedThroughput=indexes.render_capacity(wanted),
            GlobalSecondaryIndexes=[indexes.render(index) for index in wanted[_GLOBAL]] or None,
            LocalSecondaryIndexes=[indexes.render(i | {"hash_key": wanted["hash_key"]}) for i in wanted[_LOCAL]]
            or None,
            StreamSpecification=table_steps.stream(wanted),
            SSESpecification=table_steps.encryption(wanted),
            TableClass=desired.properties.get("table_class"),
            DeletionProtectionEnabled=desired.properties.get("deletion_protection_enabled"),
            Tags=tags.to_pairs(tagged),
        )["TableDescription"]
        return self._parse(table, tagged, self.defaults(*_SETTINGS))

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        wanted = {**live.properties, **self.canonical(changes)}
        # Between two steps the table can lack a stream or an attribute that config keeps.
        wanted["attributes"] = desired.properties["attributes"]
        wanted["stream_enabled"] = wanted["stream_enabled"] or bool(changes.get("stream_view_type"))
        if changes.keys() & indexes.CAPACITY.keys():
            wanted["billing_mode"] = _billing_mode(desired.properties) or wanted["billing_mode"]
        steps = list(table_steps.steps(live.properties, wanted))
        if steps:
            self.api.write(steps[0].operation, TableName=live.id, **steps[0].parameters)
        if len(steps) > 1:
            raise Unfinished(steps[0].awaits)

    def contents(self, live: Live) -> str | None:
        if live.withheld:
            return "archived items"
        request: dict[str, Any] = {"TableName": live.id, "Select": "COUNT", "Limit": 1, "ConsistentRead": True}
        while (page := self.api.get("Scan", **request)) and not page["Count"] and "LastEvaluatedKey" in page:
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]
        return "items" if page.get("Count") else None

    def parts(self, live: Live) -> dict[str, str]:
        names = additions.undeclared(live, (index["name"] for index in live.properties[_GLOBAL]), _GLOBAL, "name")
        return {f"{live.id}/index/{name}": f"the index {name}" for name in names}

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteTable", TableName=live.id)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        encrypted = properties["server_side_encryption"]["enabled"]
        return properties if encrypted else {**properties, "server_side_encryption": None}

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return scaled.table(key.get("name"))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        encryption = properties.get("server_side_encryption")
        if isinstance(encryption, dict) and encryption.get("enabled") is False and "kms_key_arn" in encryption:
            yield "server_side_encryption", "`kms_key_arn` needs `enabled: true`"
        shape = {name: properties[name] for name in ("hash_key", "range_key", _GLOBAL, _LOCAL) if name in properties}
        if isinstance(properties.get("attributes"), dict) and is_known(shape):
            used, typed = indexes.key_names(shape), properties["attributes"].keys()
            for name in sorted(used - typed):
                yield "attributes", f"`{name}` is in a key, so it needs a type here"
            for name in sorted(typed - used):
                yield "attributes", f"`{name}` is in no key, and DynamoDB takes only those that are"
        if properties.get(_LOCAL) and "range_key" not in properties:
            yield _LOCAL, "a local index needs a table with a `range_key`"
        enabled = properties.get("stream_enabled", False)
        if is_known(enabled) and enabled != ("stream_view_type" in properties):
            yield (
                "stream_enabled" if enabled else "stream_view_type",
                "`stream_enabled: true` and `stream_view_type` go together",
            )
        mode, parts = _billing_mode(properties), properties.get(_GLOBAL, [])
        if is_known(mode) and is_known(parts):
            for part in (properties, *parts):
                given = len(part.keys() & indexes.CAPACITY.keys())
                where = (
                    ("billing_mode" if "billing_mode" in properties else "hash_key") if part is properties else _GLOBAL
                )
                if mode == "PROVISIONED" and given < 2:
                    yield where, "a `PROVISIONED` table and each global index need `read_capacity` and `write_capacity`"
                elif mode != "PROVISIONED" and given:
                    yield where, "`read_capacity` and `write_capacity` need `billing_mode: PROVISIONED`"


def _billing_mode(declared: Values) -> Any:
    return declared.get("billing_mode") or ("PROVISIONED" if declared.keys() & indexes.CAPACITY.keys() else None)


def _state(table: Reply) -> State:
    if table["TableStatus"] == "DELETING":
        return State.GOING
    statuses = {table["TableStatus"], table.get("SSEDescription", {}).get("Status")}
    statuses |= {index.get("IndexStatus") for index in table.get("GlobalSecondaryIndexes", ())}
    passing = {"CREATING", "UPDATING", "DELETING", "ENABLING", "DISABLING", "ARCHIVING"}
    return State.BUSY if statuses & passing else State.READY
