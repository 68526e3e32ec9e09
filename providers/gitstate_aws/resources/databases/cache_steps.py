"""The changes to a replication group that need calls of their own. ElastiCache makes each of them at once."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitstate.sdk import Live, Unfinished, Values
from gitstate_aws.declared import Call, described
from gitstate_aws.declared.calling import Calling
from gitstate_aws.declared.updates import Update

MODIFY = Call("ModifyReplicationGroup", ApplyImmediately=True, unless=["InvalidParameterCombination:No modifications"])


class Step(Update):
    def __init__(self, properties: str, call: Call = MODIFY) -> None:
        super().__init__(properties)
        self.call = call

    def send(self, api: Calling, live: Live, **body: Any) -> None:
        api.send(self.call, api.facts(live), body)

    def calls(self) -> Iterable[Call]:
        return [self.call]


class Shards(Step):
    def __init__(self) -> None:
        super().__init__("num_node_groups", Call("ModifyReplicationGroupShardConfiguration", ApplyImmediately=True))

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        """The keys of a shard that goes move to the others."""
        count, ids = (
            changes["num_node_groups"],
            sorted(each["NodeGroupId"] for each in described(live).document["NodeGroups"]),
        )
        self.send(api, live, NodeGroupCount=count, NodeGroupsToRemove=ids[count:] or None)


class Replicas(Step):
    """One of these adds, before failover is turned on. The other takes away, after it is turned off."""

    def __init__(self, adds: bool) -> None:
        call = Call(f"{'Increase' if adds else 'Decrease'}ReplicaCount", ApplyImmediately=True)
        super().__init__("num_cache_clusters replicas_per_node_group", call)
        self.adds = adds

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        count = (
            changes["num_cache_clusters"] - 1 if "num_cache_clusters" in changes else changes["replicas_per_node_group"]
        )
        now = [len(each.get("NodeGroupMembers", ())) - 1 for each in described(live).document["NodeGroups"]]
        if min(now) < count if self.adds else max(now) > count:
            self.send(api, live, NewReplicaCount=count)


class Encryption(Step):
    """The way between off and `required` leads through `preferred`."""

    def __init__(self) -> None:
        super().__init__("transit_encryption_enabled transit_encryption_mode")

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        is_on, mode = wanted["transit_encryption_enabled"], changes.get("transit_encryption_mode")
        if is_on and not live.properties["transit_encryption_enabled"]:
            self.send(api, live, TransitEncryptionEnabled=True, TransitEncryptionMode="preferred")
            if mode == "required":
                raise Unfinished(f"{live.id} to offer encryption")
        elif is_on:
            self.send(api, live, TransitEncryptionMode=mode)
        elif live.properties["transit_encryption_mode"] == "required":
            self.send(api, live, TransitEncryptionMode="preferred")
            raise Unfinished(f"{live.id} to stop requiring encryption")
        else:
            self.send(api, live, TransitEncryptionEnabled=False)


class UserGroups(Step):
    def __init__(self) -> None:
        super().__init__("user_group_ids")

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        old, new = set(live.properties["user_group_ids"]), set(changes["user_group_ids"])
        ends_token = new and described(live).document.get("AuthTokenEnabled")
        self.send(
            api,
            live,
            UserGroupIdsToAdd=sorted(new - old) or None,
            UserGroupIdsToRemove=sorted(old - new) or None,
            AuthTokenUpdateStrategy="DELETE" if ends_token else None,
        )
