"""Native types that read a little more, for what only Terraform manages. They are in no provider's `types`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Live, Query
from gitstate_aws.client import Reply
from gitstate_aws.resources.balancing.lb_listener import Listener
from gitstate_aws.resources.balancing.lb_listener_rule import ListenerRule
from gitstate_aws.resources.balancing.lb_target_group import TargetGroup
from gitstate_aws.resources.balancing.targets import registered
from gitstate_aws.resources.edge import dns
from gitstate_aws.resources.edge.route53_record import Record
from gitstate_aws.resources.secrets.secretsmanager_secret import Secret
from gitstate_aws.resources.serverless.apigatewayv2_api import Api
from gitstate_aws.resources.storage.s3_bucket import Bucket
from gitstate_aws.resources.storage.s3_bucket_notification import BucketNotification
from gitstate_aws.tags import Tags

_BUCKET_CALLS = {"acceleration": "GetBucketAccelerateConfiguration"}
_API_CALLS = ("GetAuthorizers", "GetIntegrations", "GetRoutes", "GetStages")


def _with(live: Live, **more: Any) -> Live:
    return replace(live, properties={**live.properties, **more})


class BucketWithReplies(Bucket):
    def read(self, query: Query) -> Live | None:
        live = super().read(query)
        if live is None or "region" not in live.properties:  # another account's
            return live
        calls = self._calls_for(live)
        return _with(live, **{name: calls.read(call) for name, call in _BUCKET_CALLS.items() if name in query.wanted})


class NotificationOrNone(BucketNotification):
    """Terraform's may have no target."""

    def is_set(self, document: Reply) -> bool:
        return True


class ApiWithItems(Api):
    """A listing is wanted by the name of its call."""

    def _parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        listings = {call: self.api.items(call, "Items", ApiId=item["ApiId"]) for call in _API_CALLS if call in wanted}
        return _with(super()._parse(item, wanted), **listings)


class SecretWithVersion(Secret):
    def _parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        current = (id for id, stages in item.get("VersionIdsToStages", {}).items() if "AWSCURRENT" in stages)
        return _with(super()._parse(item, wanted), version_id=next(current, None))


class GroupWithTargets(TargetGroup):
    def parse(self, item: Reply, tagged: Tags, wanted: frozenset[str]) -> Live:
        targets = [
            {"target_id": each["Target"]["Id"], "port": each["Target"].get("Port")}
            for each in registered(self.api, item["TargetGroupArn"])
        ]
        return _with(super().parse(item, tagged, wanted), targets=targets)


class AbruptListener(Listener):
    create_overwrites = False  # while its key is unknown, its balancer is yet to be made
    can_wait = False


class AbruptRule(ListenerRule):
    can_wait = False


class RelativeRecord(Record):
    """Terraform adds the zone's name to a record's name that doesn't end in it."""

    key = {**Record.key, "name": replace(Record.key["name"], required=False)}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        def domain(zone: str) -> str:
            return dns.name(self.api.get("GetHostedZone", Id=zone).get("HostedZone", {}).get("Name", ""))

        def absolute(query: Query) -> Query:
            name, zone = dns.name(query.key.get("name", "")), domains[dns.zone_id(query.key["zone_id"])]
            whole = name if dns.is_within(name, zone) else f"{name}.{zone}".strip(".")
            return replace(query, key={**query.key, "name": whole})

        zones = sorted({dns.zone_id(query.key["zone_id"]) for query in queries})
        domains = dict(zip(zones, self.connection.runtime.map(domain, zones), strict=True))
        return super().find([absolute(query) for query in queries])
