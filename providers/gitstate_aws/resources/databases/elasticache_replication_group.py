from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Permissions, ProviderError, State, Unfinished, Values, is_known
from gitstate_aws import emulator, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Always,
    Call,
    Converted,
    Create,
    InTerraform,
    Items,
    Read,
    Sighting,
    Status,
    arn,
    described,
    in_tag,
    keyed,
    member,
    output,
)
from gitstate_aws.declared.calling import Calling
from gitstate_aws.fields import KEY_ACTIONS, TEXT, TEXTS, key_id, matching, number, one_of, record
from gitstate_aws.resource import Problems
from gitstate_aws.resources.databases import deferred, rds
from gitstate_aws.resources.databases.cache_steps import MODIFY, Encryption, Replicas, Shards, Step, UserGroups
from gitstate_aws.resources.databases.deferred import IDENTIFIER, TIME, Deferring, Modify, needs, pending_in
from gitstate_aws.tags import Tags
from gitstate_aws.unshown import unless_shown

_TOKEN, _STRATEGY = "auth_token_wo", "auth_token_update_strategy"
_NOT_AVAILABLE = "InvalidReplicationGroupState"
_FROM_NODE = ("engine_version", "parameter_group_name", "subnet_group_name", "security_group_ids", "maintenance_window")
_DESTINATIONS = {
    "cloudwatch-logs": ("CloudWatchLogsDetails", "LogGroup"),
    "kinesis-firehose": ("KinesisFirehoseDetails", "DeliveryStream"),
}
_LOG_DELIVERY = """
    CreateLogDelivery UpdateLogDelivery DeleteLogDelivery GetLogDelivery ListLogDeliveries PutResourcePolicy
    DescribeResourcePolicies DescribeLogGroups
"""


def _is_at_least(running: str, declared: str) -> bool:
    have, want = ([int(part) for part in re.findall(r"\d+", version)] for version in (running, declared))
    return have[:1] == want[:1] and have >= want


def _log_request(log: Values) -> Values:
    details, name = _DESTINATIONS[log["destination_type"]]
    return {
        "LogType": log["log_type"],
        "LogFormat": log["log_format"],
        "DestinationType": log["destination_type"],
        "DestinationDetails": {details: {name: log["destination"]}},
    }


def _log(found: Values) -> Values:
    details, name = _DESTINATIONS.get(found.get("DestinationType", ""), ("", ""))
    return {
        "log_type": found.get("LogType"),
        "log_format": found.get("LogFormat"),
        "destination_type": found.get("DestinationType"),
        "destination": found.get("DestinationDetails", {}).get(details, {}).get(name),
    }


_LOG = record(
    *("log_type", "log_format", "destination_type", "destination"),
    log_type=one_of("slow-log", "engine-log"),
    log_format=one_of("text", "json"),
    destination_type=one_of(*_DESTINATIONS),
    destination=TEXT,
)


class _Token(Step):
    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        assert isinstance(api, ReplicationGroup)
        api.send_token(live, changes[_TOKEN], wanted[_STRATEGY])


class ReplicationGroup(Deferring):
    name = "aws.elasticache_replication_group"
    doc = (
        "A Valkey or Redis OSS cache: one or more shards, each with its replicas. Its `id` is its name, in lower case."
    )
    example = """\
cache:
  type: aws.elasticache_replication_group
  key: {name: sessions}
  properties:
    engine: valkey
    node_type: cache.t4g.micro
    replicas_per_node_group: 1
    automatic_failover_enabled: true
    transit_encryption_enabled: true
"""
    notes = """\
A delete takes the automatic backups along, and leaves a snapshot only with `final_snapshot_identifier`. If that name is
taken, eight random characters are added. It is kept in a `gitstate:` tag, as are `apply_immediately`,
`auth_token_update_strategy` and `auth_token_wo_version`, so apply it in a run before the delete.

Without `apply_immediately`, ElastiCache keeps a new node type or version for the maintenance window, and the change
counts as made. A change to the shards, replicas, token, user groups or transit encryption is always made at once, and
may take those that were waiting along. A group that gets transit encryption later accepts both kinds of connection,
unless `transit_encryption_mode` is `required`. The token can be dropped only in favor of `user_group_ids`.

ElastiCache shows no tags while a group is busy, so the owner mark is then read with `tag:GetResources`. Global
datastores are not offered.

No emulator has `port`, `kms_key_id`, `notification_topic_arn`, `data_tiering_enabled` or `snapshot_name`, and none
changes shards, logs, transit encryption or the nodes' settings. Tests check only the requests for those.
"""
    key = {
        "name": keyed(
            "ReplicationGroupId", "The identifier. AWS ignores its case.", pattern=IDENTIFIER % 40, spell=str.lower
        )
    }
    properties = {
        "description": member(
            "ReplicationGroupDescription",
            "What the cache is for.",
            read="Description",
            schema={**TEXT, "minLength": 1},
            default="Managed by gitstate",
            always=True,
        ),
        "engine": member(
            "Engine",
            "A new group has `redis` without it. To move to `valkey`, change `engine_version` too.",
            read="Engine || Node.Engine",
            schema=one_of("redis", "valkey"),
        ),
        "engine_version": member(
            "EngineVersion",
            "The least version, such as `7.1` or `6.x`. A later minor version meets it.",
            read="Node.EngineVersion",
            satisfies=_is_at_least,
            open_ended=True,
        ),
        "node_type": member("CacheNodeType", "Such as `cache.t4g.micro`.", pattern=r"^cache\.", required=True),
        "cluster_mode": member(
            "ClusterMode", "Whether keys are spread over shards. It gets to `enabled` through `compatible`."
        ),
        "num_cache_clusters": member(
            "NumCacheClusters",
            "The nodes of a group with one shard, the primary included.",
            read="NodeGroups && length(NodeGroups[].NodeGroupMembers[]) || null",
            schema=number(1, 6),
        ),
        "num_node_groups": member(
            "NumNodeGroups", "The shards.", read="NodeGroups && length(NodeGroups) || null", schema=number(1)
        ),
        "replicas_per_node_group": member("ReplicasPerNodeGroup", "Each shard's replicas.", schema=number(0, 5)),
        "preferred_cache_cluster_azs": member(
            "PreferredCacheClusterAZs",
            "A zone for each first node, starting with the primary's.",
            ordered=True,
            create_only=True,
        ),
        "automatic_failover_enabled": member(
            "AutomaticFailoverEnabled",
            "Whether a replica takes over from a primary that fails.",
            read="contains(['enabled', 'enabling'], Pending.AutomaticFailoverStatus || AutomaticFailover)",
            default=False,
        ),
        "multi_az_enabled": member(
            "MultiAZEnabled", "Whether one waits in another zone.", read="MultiAZ == 'enabled'", default=False
        ),
        "data_tiering_enabled": member(
            "DataTieringEnabled",
            "Whether `r6gd` nodes use their disks.",
            read="DataTiering == 'enabled'",
            default=False,
            immutable=True,
        ),
        "parameter_group_name": member(
            "CacheParameterGroupName",
            "Its parameters.",
            read="Node.CacheParameterGroup.CacheParameterGroupName",
            spell=str.lower,
            holds="aws.elasticache_parameter_group",
        ),
        "subnet_group_name": member(
            "CacheSubnetGroupName",
            "Its subnets.",
            read="Node.CacheSubnetGroupName",
            spell=str.lower,
            immutable=True,
            holds="aws.elasticache_subnet_group",
        ),
        "security_group_ids": member(
            "SecurityGroupIds",
            "Its security groups.",
            read="Node.SecurityGroups[?Status != 'removing'].SecurityGroupId",
            schema={**TEXTS, "minItems": 1},
            holds=True,
        ),
        "port": member(
            "Port",
            "A new group has 6379 without it.",
            read="ConfigurationEndpoint.Port || NodeGroups[0].PrimaryEndpoint.Port",
            schema=number(1, 65535),
            immutable=True,
        ),
        "at_rest_encryption_enabled": member(
            "AtRestEncryptionEnabled", "Without it, a new group is encrypted.", immutable=True
        ),
        "kms_key_id": member(
            "KmsKeyId", "The key for that, by ARN or id.", normalize=key_id, immutable=True, holds=True
        ),
        "transit_encryption_enabled": member(  # a create of Valkey must say
            "TransitEncryptionEnabled", "Whether it speaks TLS.", default=False, always=True
        ),
        "transit_encryption_mode": member(
            "TransitEncryptionMode",
            "Whether clients must.",
            read="TransitEncryptionEnabled && TransitEncryptionMode || null",
            open_ended=True,
        ),
        **deferred.write_only(
            "auth_token", "AuthToken", "The password for clients.", schema=matching(r"^[ !#-.0-?A-~]{16,128}$")
        ),
        _STRATEGY: in_tag(
            "gitstate:auth-token-update-strategy",
            one_of("SET", "ROTATE"),
            "With `ROTATE`, the last token, or logging in without one, goes on working until this is `SET`.",
            default="SET",
        ),
        "user_group_ids": member("UserGroupIds", "The group of users who may log in, in place of a token.", default=[]),
        "snapshot_name": member("SnapshotName", "A snapshot to start from.", create_only=True),
        "snapshot_retention_limit": member(
            "SnapshotRetentionLimit", "Days to keep backups; 0 takes none.", schema=number(0, 35)
        ),
        "snapshot_window": member(
            "SnapshotWindow", "In UTC, such as `03:00-04:00`.", pattern=f"^{TIME}-{TIME}$", open_ended=True
        ),
        "maintenance_window": replace(deferred.MAINTENANCE_WINDOW, read="Node.PreferredMaintenanceWindow"),
        "auto_minor_version_upgrade": member("AutoMinorVersionUpgrade", "Whether AWS installs them.", default=True),
        "notification_topic_arn": member(
            "NotificationTopicArn",
            "The SNS topic for its events.",
            read="Node.NotificationConfiguration | TopicStatus == 'active' && TopicArn || null",
            default=None,
        ),
        "log_delivery_configuration": member(
            "LogDeliveryConfigurations",
            "Where each log goes: a log group or a Firehose stream, by name.",
            shape=Items(Converted(_LOG, _log_request, _log)),
            default=[],
        ),
        "apply_immediately": deferred.APPLY_IMMEDIATELY,
        "final_snapshot_identifier": deferred.final_snapshot("The name of a snapshot for a delete to leave."),
    }
    outputs = {
        "arn": arn("elasticache:replicationgroup:{name}"),
        **{
            f"{name}_endpoint_address": output(
                f"{place}Endpoint.Address",
                doc,
                recognizable=True,
                changes_with=("transit_encryption_enabled", "transit_encryption_mode", "cluster_mode"),
            )
            for name, place, doc in (
                ("primary", "NodeGroups[0].Primary", "The primary's host name, without cluster mode."),
                (
                    "reader",
                    "NodeGroups[0].Reader",
                    "The host name that spreads over the replicas, without cluster mode.",
                ),
                ("configuration", "Configuration", "The host name in cluster mode."),
            )
        },
        "member_clusters": output(
            "MemberClusters",
            "Its nodes' ids.",
            changes_with=("num_cache_clusters", "num_node_groups", "replicas_per_node_group"),
        ),
        "engine_version_actual": output(
            "Node.RunningVersion", "The version that runs now.", changes_with=("engine_version",)
        ),
    }
    permissions = Permissions(
        read=("elasticache:DescribeCacheClusters", "tag:GetResources"),
        write=(
            "elasticache:CreateSnapshot",
            "iam:CreateServiceLinkedRole",
            *KEY_ACTIONS,
            "kms:Encrypt",
            "kms:GenerateDataKey",
            *(f"logs:{name}" for name in _LOG_DELIVERY.split()),
        ),
    )
    plain = "engine* *_window log_delivery_configuration"
    timeout = 5400

    service = "elasticache"
    id = "{name}"
    finds = Read("DescribeReplicationGroups", "ReplicationGroups")
    built_in = "GlobalReplicationGroupInfo.GlobalReplicationGroupId"
    status = Status("Status", going="deleting", failed="create-failed", ready="available")
    creates = Create("CreateReplicationGroup", "ReplicationGroup", taken="ReplicationGroupAlreadyExists")
    updates = [
        Replicas(adds=True),
        Modify("ModifyReplicationGroup"),
        Shards(),
        Encryption(),
        _Token(_TOKEN),
        UserGroups(),
        Replicas(adds=False),
    ]
    deletes = Call("DeleteReplicationGroup")
    tag_calls = rds.TAG_CALLS
    data = [Always("its keys and automatic backups")]
    absent = ("ReplicationGroupNotFoundFault",)
    passing = {
        _NOT_AVAILABLE: 10,
        "InvalidCacheClusterState": 10,
        "CacheSubnetGroupNotFoundFault": 1,
        "ServiceLinkedRoleNotFoundFault": 2,
    }
    terraform = InTerraform(key={"name": "replication_group_id"}, options={"write_only": ("auth_token",)})

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._last_tags: dict[str, Tags] = {}
        self._sent = defaultdict[tuple[str, str], set[str]](set)  # by id and token: the strategies that are done

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        """Many settings show only on the nodes."""
        document = sighting.document
        if emulator.keeps_deleted_cache(self.api, document):
            return None
        nodes = (self._node(name) for name in document.get("MemberClusters", ()))
        tagged, is_fresh = self._tags(document)
        live = super().parse(
            replace(sighting, document=document | {"Node": next(filter(None, nodes), {})}, tagged=tagged), wanted
        )
        if not live:
            return None
        if not is_fresh and live.state is State.READY:  # nothing is written on the word of an old mark
            live = replace(live, state=State.BUSY, progress="its tags can't be read")
        unshown = () if described(live).document["Node"] else _FROM_NODE
        return unless_shown(
            live, *unshown, "port", "num_cache_clusters", "num_node_groups", "at_rest_encryption_enabled"
        )

    def _node(self, name: str) -> Reply:
        reply = self.api.read("DescribeCacheClusters", unless=["CacheClusterNotFound"], CacheClusterId=name)
        return next(iter(reply.get("CacheClusters", ())), {})

    def _tags(self, document: Reply) -> tuple[Tags, bool]:
        """And whether they are ElastiCache's own word, just now."""
        name, runtime = document["ReplicationGroupId"], self.connection.runtime
        address = self.predict({"name": name})["arn"]
        for _ in runtime.attempts(runtime.lag):
            refusals = [_NOT_AVAILABLE, *(self.absent if document.get("Status") != "available" else ())]
            if reply := self.api.read("ListTagsForResource", unless=refusals, ResourceName=address):
                self._last_tags[name] = tags.from_pairs(reply.get("TagList"))
                return self._last_tags[name], True
            if name in self._last_tags:
                return self._last_tags[name], False
            index = self.connection.client("resourcegroupstaggingapi")
            listed = index.items("GetResources", "ResourceTagMappingList", ResourceARNList=[address])
            pairs = [pair for each in listed if each.get("ResourceARN") == address for pair in each.get("Tags", ())]
            if pairs or document.get("Status") == "deleting":
                return tags.from_pairs(pairs), False
        message = f"ElastiCache shows no tags while {name} is {document.get('Status')}, so its owner is unknown"
        raise ProviderError(message, "Run again once it is available.")

    def tidied(self, document: Reply) -> Reply:
        node = document.get("Node", {})
        pending = pending_in(node) | pending_in(document)
        logs = [*document.get("LogDeliveryConfigurations", ()), *pending.get("LogDeliveryConfigurations", ())]
        by_type = {each.get("LogType"): each for each in logs}
        users = pending.get("UserGroups", {})
        replicas = {len(each.get("NodeGroupMembers", ())) - 1 for each in document.get("NodeGroups", ())}
        return (document | pending) | {
            "Pending": pending,
            "Node": node and node | pending | {"RunningVersion": node.get("EngineVersion")},
            "ReplicasPerNodeGroup": max(replicas) if len(replicas) == 1 and -1 not in replicas else None,
            "UserGroupIds": sorted(
                {*document.get("UserGroupIds", ()), *users.get("UserGroupIdsToAdd", ())}.difference(
                    users.get("UserGroupIdsToRemove", ())
                )
            ),
            "LogDeliveryConfigurations": [
                each for each in by_type.values() if each.get("DestinationType") and each.get("Status") != "disabling"
            ],
        }

    def create(self, desired: Desired) -> Live:
        live = super().create(replace(desired, properties={"at_rest_encryption_enabled": True, **desired.properties}))
        self._last_tags[live.id] = described(live).tagged
        return live

    def sent_beside(self, wanted: Values, changes: Values) -> set[str]:
        return {"engine", "engine_version"} if changes.keys() & {"engine", "engine_version"} else set()

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation != "ModifyReplicationGroup":
            return request
        if (logs := request.get("LogDeliveryConfigurations")) is not None:
            dropped = {each["LogType"] for each in facts["LogDeliveryConfigurations"]} - {
                each["LogType"] for each in logs
            }
            request["LogDeliveryConfigurations"] = [
                *logs,
                *({"LogType": name, "Enabled": False} for name in sorted(dropped)),
            ]
        if "NotificationTopicArn" in request:
            request["NotificationTopicStatus"] = "active" if request["NotificationTopicArn"] else "inactive"
            request["NotificationTopicArn"] = request["NotificationTopicArn"] or None
        if request.get("SnapshotRetentionLimit") and not (
            facts.get("SnapshottingClusterId") or facts.get("ClusterEnabled")
        ):
            request["SnapshottingClusterId"] = facts["MemberClusters"][-1]  # without one, no backup is taken
        return request

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        if changes.get(_STRATEGY) == "SET" and _TOKEN in desired.properties:  # before the tag says so
            self.send_token(live, desired.properties[_TOKEN], "SET")
        super().update(live, desired, changes)

    def send_token(self, live: Live, token: str, strategy: str) -> None:
        """`SET` takes only the token that was last added by `ROTATE`, and no read says which that is."""
        done, facts = self._sent[live.id, token], self.facts(live)

        def send(how: str, call: Call = MODIFY) -> bool:
            return bool(self.send(call, facts, {"AuthToken": token, "AuthTokenUpdateStrategy": how}))

        if strategy in done:
            return
        if strategy == "ROTATE" or done:
            send(strategy)
        elif not send("SET", MODIFY.ignoring(["InvalidParameterValue", "InvalidParameterCombination"])):
            send("ROTATE")
            done.add("ROTATE")
            raise Unfinished(f"{live.id} to take the new token")
        done.add(strategy)

    def remove(self, live: Live, force: bool) -> None:
        if (name := live.properties["final_snapshot_identifier"]) and not live.failed:  # that one never had keys
            self.delete_with_snapshot(live, "FinalSnapshotIdentifier", name, "SnapshotAlreadyExistsFault")
        else:
            super().remove(live, force)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        is_sharded = properties.get("cluster_mode") == "enabled" or (properties.get("num_node_groups") or 1) > 1
        implied = {
            f"{_TOKEN}_version",
            _STRATEGY,
            *(["num_cache_clusters"] if is_sharded else ["num_node_groups", "replicas_per_node_group"]),
        }
        if not properties.get("security_group_ids"):
            implied.add("security_group_ids")
        values = {name: value for name, value in properties.items() if name not in implied}
        if (version := values.get("engine_version")) and version[0] not in "2345":  # later ones go by two numbers
            values["engine_version"] = ".".join(version.split(".")[:2])
        return values

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from deferred.unpaired(properties, _TOKEN)
        yield from needs(properties, "transit_encryption_enabled", _TOKEN, "user_group_ids", "transit_encryption_mode")
        yield from needs(properties, "automatic_failover_enabled", "multi_az_enabled")
        yield from needs({"at_rest_encryption_enabled": True, **properties}, "at_rest_encryption_enabled", "kms_key_id")
        if _TOKEN in properties and properties.get("user_group_ids"):
            yield "user_group_ids", f"give `{_TOKEN}` or `user_group_ids`, not both"
        if "num_cache_clusters" in properties and properties.keys() & {"num_node_groups", "replicas_per_node_group"}:
            yield "num_cache_clusters", "give it, or `num_node_groups` and `replicas_per_node_group`, not both"
        if properties.get("automatic_failover_enabled") is True and properties.get("num_cache_clusters") == 1:
            yield "automatic_failover_enabled", "failover needs `num_cache_clusters` of 2 or more"
        if is_known(logs := properties.get("log_delivery_configuration", [])) and len(
            {log["log_type"] for log in logs}
        ) < len(logs):
            yield "log_delivery_configuration", "each `log_type` can have one destination"
