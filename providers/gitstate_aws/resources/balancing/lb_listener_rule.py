from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Any

from gitstate.sdk import Desired, Live, NotYet, Output, Query, Span, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.fields import integer, text
from gitstate_aws.resources.balancing import actions, conditions
from gitstate_aws.resources.balancing.elbv2 import permitting
from gitstate_aws.resources.balancing.forwarding import Forwarder
from gitstate_aws.resources.balancing.lb_listener import Listener
from gitstate_aws.tags import Tags


class ListenerRule(Forwarder):
    name = "aws.lb_listener_rule"
    doc = "What a listener does with the requests that match some conditions. Its `id` is its ARN."
    example = f"""\
{Listener.example}\
ping:
  type: aws.lb_listener_rule
  key:
    listener_arn: ${{{{ resources.http.arn }}}}
    tags: {{Name: ping}}
  properties:
    priority: 10
    condition:
      - path_pattern: {{values: [/ping]}}
    action:
      - type: fixed-response
        fixed_response: {{status_code: 200, content_type: text/plain, message_body: pong}}
"""
    notes = f"""\
A rule has no name, so it is found by its tags, and its priority can change. A rule waits for the one that is giving up
its priority. Rules that exchange priorities move in one call, for which `--parallelism` must be at least their number;
otherwise it takes a second run. A rule that keeps its priority is never moved out of the way.

{actions.NOTES}
Transforms are left alone.
"""
    key = {"listener_arn": text("The listener.", "^arn:", required=True, holds=True), "tags": tags.KEY}
    properties = {
        "priority": integer("Unique on the listener; the lowest is tried first.", 1, 50000, required=True),
        "condition": conditions.FIELD,
        "action": actions.field("What happens to such a request."),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The rule's ARN.", identifies=True)}
    permissions = permitting(
        read="DescribeRules DescribeTargetGroups DescribeTargetHealth",
        write="CreateRule DeleteRule ModifyRule SetRulePriorities",
        scan="DescribeLoadBalancers DescribeListeners",
        also=actions.PERMISSIONS,
    )
    unique = False

    noun = "Rule"
    parent = ("listener_arn", "ListenerArn")
    acting = ("action", "Actions")
    plain = """
        action condition.host_header condition.path_pattern condition.http_request_method condition.source_ip
        condition.http_header.http_header_name condition.query_string.key"""
    absent = ("RuleNotFound", "ListenerNotFound")
    passing = {**actions.PASSING, "PriorityInUse": 1}

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._moving = threading.Lock()
        self._bound_for: dict[str, int] = {}  # the rules that wait for a priority

    def fits(self, item: Reply, query: Query) -> bool:
        return not item.get("IsDefault") and query.id in (None, item["RuleArn"])

    def key_for(self, id: str) -> Values | None:
        """A rule's ARN is its listener's with one more part."""
        listener = id.rpartition("/")[0].replace(":listener-rule/", ":listener/", 1)
        return {"listener_arn": listener, "tags": {}} if ":listener-rule/" in id else None

    def scan(self) -> Iterable[Query]:
        arns = [item["ListenerArn"] for item in Listener(self.connection).everywhere() if item.get("Port")]
        return [
            Query({"listener_arn": arn, "tags": {}}, id=item["RuleArn"])
            for arn, items in zip(arns, self.connection.runtime.map(self.under, arns), strict=True)
            for item in items
            if not item.get("IsDefault")
        ]

    def parse(self, item: Reply, tagged: Tags, wanted: frozenset[str]) -> Live:
        properties = {
            "priority": int(item["Priority"]),
            "condition": conditions.parse(item["Conditions"]),
            "action": actions.parse(item["Actions"]),
        }
        return self.live(item["RuleArn"], tagged, properties, {"arn": item["RuleArn"]})

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        return self.make(
            desired,
            "PriorityInUse",  # perhaps by this very rule, if a reply was lost
            ListenerArn=desired.key["listener_arn"],
            Priority=wanted["priority"],
            Conditions=conditions.render(wanted["condition"]),
            Actions=actions.render(wanted["action"]),
        )

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        request = self.new_actions(live, changes)
        if "priority" in changes:
            with self._moving:
                self._move(live.id, desired.key["listener_arn"], changes["priority"])
        if "condition" in changes:
            request["Conditions"] = conditions.render(changes["condition"])
        if request:
            self.send("ModifyRule", live, **request)

    def _move(self, arn: str, listener: str, priority: int) -> None:
        """Take along the rules in the way that are waiting to move too, so that no request meets half an order."""
        holders = {item["Priority"]: item["RuleArn"] for item in self.under(listener)}
        if holders.get(str(priority)) == arn:  # another has just taken it along
            return
        self._bound_for[arn] = priority
        moves = {arn: priority}
        while (holder := holders.get(str(priority), arn)) not in moves:
            if holder not in self._bound_for:
                raise NotYet(f"the priority {priority} is taken by {holder}", "Give one of the rules another priority.")
            priority = moves[holder] = self._bound_for[holder]
        self.api.write("SetRulePriorities", RulePriorities=[{"RuleArn": a, "Priority": p} for a, p in moves.items()])
        for moved in moves:
            del self._bound_for[moved]

    contents = holds_nothing  # its target groups stay

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        listener, priority = values.get("listener_arn"), values.get("priority")
        if isinstance(listener, str) and isinstance(priority, int):
            yield Span(f"priorities of {listener}", priority, priority)
        yield from actions.claims(values.get("action"), listener)
