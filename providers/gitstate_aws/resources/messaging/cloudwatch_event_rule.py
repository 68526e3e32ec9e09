from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import replace

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values, holds_nothing
from gitstate_aws import policy, tags
from gitstate_aws.casing import from_api, to_api
from gitstate_aws.fields import TEXT, allow, one_of, present, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.messaging.event_calls import ABSENT, PASSING, own_rules, remove_targets, split, targets_of
from gitstate_aws.tags import Tagging

_STATES = ("ENABLED", "DISABLED", "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS")
_SETTINGS = {
    "schedule_expression": text(
        "Such as `rate(1 hour)`, `rate(5 minutes)` or `cron(0 3 * * ? *)`, in UTC.",
        r"^(rate\((1 (minute|hour|day)|(?!1 )[1-9]\d* (minute|hour|day)s)\)|cron\(\S+( +\S+){5}\))$",
        default=None,
    ),
    "event_pattern": Field(
        policy.SCHEMA, "The events that it matches. A mapping or JSON text.", default=None, normalize=policy.parse
    ),
    "state": Field(one_of(*_STATES), "Whether it fires.", default="ENABLED"),
    "description": Field({**TEXT, "maxLength": 512}, "What it is for.", default=""),
    "role_arn": text("The role that calls its targets, unless they have their own.", "^arn:.+$", default=None),
}


def _id(key: Values) -> str:
    return f"{key.get('event_bus_name', 'default')}/{key['name']}".removeprefix("default/")


class Rule(NamedResource):
    name = "aws.cloudwatch_event_rule"
    doc = "An EventBridge rule: a schedule, or a pattern of events. Its `id` is `NAME`, or on another bus `BUS/NAME`."
    example = """\
nightly:
  type: aws.cloudwatch_event_rule
  key: {name: shop-nightly}
  properties:
    schedule_expression: cron(0 3 * * ? *)
"""
    notes = """\
A rule's targets count as its contents: one that has more than the run deletes needs `deletion: force`. Rules that an
AWS service manages are left out by `discover`, and EventBridge refuses to change them. The bus must exist already.
"""
    key = {
        "name": text("The rule's name.", r"^[a-zA-Z0-9._-]{1,64}$", required=True),
        "event_bus_name": text("The bus's name, unless it is `default`.", r"^[a-zA-Z0-9._/-]{1,256}$"),
    }
    properties = {**_SETTINGS, "tags": tags.PROPERTY}
    outputs = {"arn": Output("The rule's ARN.", identifies=True, from_key=True)}
    permissions = allow(
        "events",
        read="DescribeRule ListTagsForResource ListTargetsByRule",
        write="PutRule DeleteRule RemoveTargets TagResource UntagResource",
        scan="ListEventBuses ListRules",
        also=Permissions(write=("iam:PassRole",)),
    )
    create_overwrites = True
    contents = holds_nothing

    service = "events"
    tagging = Tagging("TagResource", "UntagResource", "ResourceARN", by_arn=True)
    absent = ABSENT
    passing = PASSING | {"ValidationException:has targets": 1}  # for a while after the last is removed

    def predict(self, key: Values) -> Values:
        return {"id": _id(key), "arn": self.connection.arn("events", f"rule/{_id(key)}")}

    def scan(self) -> Iterable[Query]:
        places = map(split, own_rules(self.api))
        return [Query({"name": name} | ({} if bus == "default" else {"event_bus_name": bus})) for bus, name in places]

    def read(self, query: Query) -> Live | None:
        known = self.predict(query.key)
        bus, name = split(known["id"])
        item = self.api.get("DescribeRule", Name=name, EventBusName=bus)
        if not item:
            return None
        tagged = tags.from_pairs(self.api.read("ListTagsForResource", ResourceARN=known["arn"]).get("Tags"))
        found = {name: value for name, value in from_api(item).items() if name in _SETTINGS}
        live = self.live(known["id"], tagged, self.defaults() | self.canonical(present(found)), known)
        return replace(live, managed_by=item.get("ManagedBy") or live.managed_by)

    def create(self, desired: Desired) -> Live:
        known, tagged = self.predict(desired.key), tags.at_creation(desired)
        self._put(known["id"], desired.properties, tagged)
        return self.live(known["id"], tagged, {**self.defaults(), **desired.properties}, known)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        # The tag is ignored, unless the rule has just been deleted and this makes it again.
        self._put(live.id, {**live.properties, **changes}, {tags.OWNER: desired.owner})

    def _put(self, id: str, properties: Values, tagged: tags.Tags) -> None:
        """PutRule clears whatever it is not given."""
        bus, name = split(id)
        settings = present({each: properties.get(each) for each in _SETTINGS})
        if "event_pattern" in settings:
            settings["event_pattern"] = json.dumps(policy.parse(settings["event_pattern"]), separators=(",", ":"))
        self.api.write("PutRule", Name=name, EventBusName=bus, Tags=tags.to_pairs(tagged), **to_api(settings))

    def parts(self, live: Live) -> dict[str, str]:
        ids = (f"{live.id}/{target['Id']}" for target in targets_of(self.api, live.id))
        return {id: id for id in ids}

    def remove(self, live: Live, force: bool) -> None:
        if force and (ids := [target["Id"] for target in targets_of(self.api, live.id)]):
            remove_targets(self.api, live.id, ids)
        bus, name = split(live.id)
        self.api.write("DeleteRule", Name=name, EventBusName=bus)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if not properties.keys() & {"schedule_expression", "event_pattern"}:
            yield "event_pattern", "a rule needs `event_pattern` or `schedule_expression`"
        bus, schedule = key.get("event_bus_name"), properties.get("schedule_expression")
        if isinstance(schedule, str) and schedule.startswith("cron") and "?" not in schedule:
            yield "schedule_expression", "either the day of the month or the day of the week must be `?`"
        if schedule and isinstance(bus, str) and bus != "default":
            yield "schedule_expression", "only the default bus has schedules"
