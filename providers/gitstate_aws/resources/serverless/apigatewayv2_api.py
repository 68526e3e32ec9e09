from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values, holds_nothing
from gitstate_aws import additions, emulator, tags
from gitstate_aws.casing import from_api, pascal, to_api
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import TagCalls, Tagged
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, allow, flag, number, present, record, text, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.serverless import api_routes, api_stages
from gitstate_aws.resources.serverless.api_routing import Routing

_CORS = record(
    allow_origins=TEXTS,
    allow_methods=TEXTS,
    allow_headers=TEXTS,
    expose_headers=TEXTS,
    allow_credentials=BOOLEAN,
    max_age=number(-1, 86400),
)
_LOG_DELIVERY = (
    "CreateLogDelivery GetLogDelivery UpdateLogDelivery DeleteLogDelivery ListLogDeliveries PutResourcePolicy"
    " DescribeResourcePolicies DescribeLogGroups"
)


def _cors(value: Values) -> Values | None:
    """API Gateway sorts the lists, and puts header names in lower case."""
    lists = {
        name: unordered(map(str.upper if name == "allow_methods" else str.lower, items))
        for name, items in value.items()
        if isinstance(items, list)
    }
    return {name: item for name, item in {**value, **lists}.items() if item} or None


_SETTINGS = {
    "name": text("What the console calls it. It need not be unique.", "^.{1,128}$", required=True),
    "description": Field({**TEXT, "maxLength": 1024}, "What it is for.", default=""),
    "disable_execute_api_endpoint": flag("Whether it answers only on custom domains.", default=False),
    "cors_configuration": Field(_CORS, "What browsers on other origins may do.", default=None, normalize=_cors),
}


class Api(Tagged):
    name = "aws.apigatewayv2_api"
    doc = "An HTTP API, with its routes, integrations, authorizers and stages."
    example = """\
status_api:
  type: aws.apigatewayv2_api
  key:
    tags: {Name: shop-status}
  properties:
    name: shop-status
    routes:
      GET /status: {integration_uri: "https://status.example.com/shop"}
    stages:
      $default:
        default_route_settings: {throttling_rate_limit: 50, throttling_burst_limit: 100}
"""
    notes = """\
Routes with the same target share an integration, which has the description `Made by gitstate` and is deleted once no
route uses it. Other integrations are never deleted. A route that leads straight to an AWS service reads as one with no
`integration_uri`, and keeps its integration while it is declared so. Parameter mappings, credentials and VPC links
can't be declared; a route keeps them when its target changes.

A function that a route or an authorizer calls needs an `aws.lambda_permission` for `apigateway.amazonaws.com`, with
`${{ resources.API.execution_arn }}/*` as its `source_arn`.

API Gateway can't take a throttling limit off a stage. One that config drops is set to the usual quota of an account:
10,000 requests a second, in bursts of 5,000.

An API with a route, an authorizer or a stage that no commit declared is deleted only with `deletion: force`.

APIs can't be listed by tag, so a plan lists all of the region's. WebSocket APIs and custom domains are not covered.

moto can't list authorizers, update a stage or clear a route's scopes, so the tests' own layer plays those parts, and
checks each request against botocore's service model. On plain moto, an API works without `authorizers` and with stages
that don't change, and `discover` leaves it out with a warning.
"""
    key = {"tags": tags.KEY}
    properties = {**_SETTINGS, **api_routes.FIELDS, "stages": api_stages.FIELD, "tags": tags.PROPERTY}
    outputs = {
        "arn": Output("The API's ARN.", identifies=True),
        "api_endpoint": Output("Its URL, without a stage.", recognizable=True),
        "execution_arn": Output("The start of its routes' ARNs, for policies and permissions.", recognizable=True),
    }
    permissions = allow(
        "apigateway",
        read="GET",
        write="POST PUT PATCH DELETE",
        also=Permissions(write=("iam:PassRole", *(f"logs:{name}" for name in _LOG_DELIVERY.split()))),
    )
    unique = False
    contents = holds_nothing
    plain = "name cors_configuration routes authorizers stages.*.access_log_settings"

    service = "apigatewayv2"
    tag_calls = TagCalls("TagResource", "UntagResource", ResourceArn="{arn}")
    absent = ("NotFoundException",)
    passing = {"ConflictException": 2}  # another change to the API, or one of ours that a read missed

    def _all(self) -> list[Reply]:
        return [item for item in self.api.items("GetApis", "Items") if self._counts(item)]

    @staticmethod
    def _counts(item: Reply) -> bool:
        """Config can't describe a WebSocket API. `gitstate tf` finds one by its address mark."""
        return item["ProtocolType"] == "HTTP" or tags.ADDRESS in item.get("Tags", {})

    def scan(self) -> Iterable[Query]:
        return [Query({"tags": {}}, id=item["ApiId"]) for item in self._all() if not item.get("ApiGatewayManaged")]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.steadily(self._find, queries)

    def _find(self, queries: Sequence[Query]) -> list[list[Live]]:
        def matches(query: Query) -> list[Live]:
            if query.id:
                items = [item] if (item := self.api.get("GetApi", ApiId=query.id)) else []
            else:
                items = [item for item in listed if query.key["tags"].items() <= item.get("Tags", {}).items()]
            return [self._parse(item, query.wanted) for item in items if self._counts(item)]

        listed = [] if all(query.id for query in queries) else self._all()
        return self.connection.runtime.map(matches, queries)

    def _parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id, where = item["ApiId"], self.connection
        found = {name: spec.canonical(from_api(item.get(pascal(name)))) for name, spec in _SETTINGS.items()}
        properties = self.defaults(*_SETTINGS) | present(found)
        routing = Routing(self.api, id) if wanted & api_routes.FIELDS.keys() else None
        if routing:
            properties |= routing.properties(wanted)
        if "stages" in wanted:
            properties["stages"] = api_stages.read(self.api, id)
        outputs = {
            "arn": f"arn:{where.partition}:apigateway:{where.region}::/apis/{id}",
            "api_endpoint": item.get("ApiEndpoint"),
            "execution_arn": where.arn("execute-api", id),
        }
        live = self.live(id, item.get("Tags", {}), properties, outputs)
        return replace(live, unfinished=frozenset({"routes"})) if routing and routing.is_half_done() else live

    def create(self, desired: Desired) -> Live:
        tagged = tags.at_creation(desired)
        item = self.api.write("CreateApi", ProtocolType="HTTP", Tags=tagged, **present(_request(desired.properties)))
        return self._parse(item | {"Tags": tagged}, frozenset())

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        request = _request(changes)
        if "CorsConfiguration" in request:  # what is dropped is sent empty, in case an update merges
            before = to_api(live.properties["cors_configuration"] or {})
            request["CorsConfiguration"] = {n: type(v)() for n, v in before.items()} | request["CorsConfiguration"]
        if request:
            self.api.write("UpdateApi", ApiId=live.id, **request)
        if "cors_configuration" in changes and "CorsConfiguration" not in request:
            self.api.write("DeleteCorsConfiguration", ApiId=live.id)
        if changes.keys() & api_routes.FIELDS.keys():
            Routing(self.api, live.id).update(changes)
        if "stages" in changes:  # last, so that a new API serves nothing until it is whole
            api_stages.update(self.api, live.id, live.properties.get("stages", {}), changes["stages"])

    def parts(self, live: Live) -> dict[str, str]:
        parts: dict[str, str] = {}
        routes = list(self.api.items("GetRoutes", "Items", unless=self.absent, ApiId=live.id))
        listed = [("route", "RouteKey", routes)]
        for noun, member in (("stage", "StageName"), ("authorizer", "Name")):
            if noun == "stage" or not emulator.cannot_list_authorizers(self.api, routes):
                items = self.api.items(f"Get{noun.title()}s", "Items", unless=self.absent, ApiId=live.id)
                listed.append((noun, member, list(items)))
        for noun, member, items in listed:
            names = additions.undeclared(live, (item[member] for item in items), f"{noun}s")
            parts |= {f"{live.id}/{noun}s/{name}": f"the {noun} {name}" for name in names}
        return parts

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteApi", ApiId=live.id)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        return api_routes.conflicts(properties)


def _request(properties: Values) -> Reply:
    request: Reply = to_api({name: spec.canonical(properties.get(name)) for name, spec in _SETTINGS.items()})
    return request
