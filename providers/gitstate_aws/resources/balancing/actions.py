"""What a listener or a rule does with a request."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from gitstate.sdk import UNKNOWN, Field, Permissions, ProviderError, Span, Values, is_known
from gitstate_aws.casing import from_api, pascal, to_api
from gitstate_aws.client import Reply
from gitstate_aws.fields import BOOLEAN, TEXT, list_of, matching, number, one_of, present, record

PASSING = {"TargetGroupNotFound": 1, "TargetGroupAssociationLimit": 2}
PERMISSIONS = Permissions(write=("cognito-idp:DescribeUserPoolClient",))
NOTES = """\
An action's `type` is `forward`, with `target_group_arn` or a weighted `forward`; `redirect`; or `fixed-response`.
Before it, on an HTTPS listener, an `authenticate-cognito` action has users sign in. Its `authenticate_cognito` takes
the `arn` of an `aws.cognito_user_pool`, the `id` of a client with a secret, and the `name` of the pool's domain.

Other authentication can't be set up. An action that exists is kept as it is by naming only its type:
`authenticate-oidc`, `authenticate-cognito` or `jwt-validation`.

Traffic leaves a target group that serves it only for one with a healthy target. A group whose targets are yet to be
checked is first attached with the weight 0, and gets its traffic once one is healthy. A move to a group that is new,
empty or failing is refused; `aws.lb_target_group` has the steps.
"""

_BLOCKS = {"forward": "forward", "redirect": "redirect", "fixed-response": "fixed_response"}
_GATES = ("authenticate-oidc", "authenticate-cognito", "jwt-validation")
_COGNITO = "authenticate_cognito"
_PARAMETERS = "authentication_request_extra_params"
_POOL = ("user_pool_arn", "user_pool_client_id", "user_pool_domain")
_SESSION = {
    "on_unauthenticated_request": "authenticate",
    "scope": "openid",
    "session_cookie_name": "AWSELBAuthSessionCookie",
    "session_timeout": 604800,
}
_UNCHANGED = {"protocol": "#{protocol}", "host": "#{host}", "port": "#{port}", "path": "/#{path}", "query": "#{query}"}
_ACTION = record(
    "type",
    type=one_of(*_BLOCKS, *_GATES),
    target_group_arn=TEXT,
    authenticate_cognito=record(
        *_POOL,
        **dict.fromkeys([*_POOL, "scope", "session_cookie_name"], TEXT),
        on_unauthenticated_request=one_of("authenticate", "allow", "deny"),
        session_timeout=number(1),
        authentication_request_extra_params={"type": "object", "additionalProperties": TEXT},
    ),
    forward=record(
        "target_group",
        target_group={**list_of(record("arn", arn=TEXT, weight=number(0, 999))), "minItems": 1, "maxItems": 5},
        stickiness=record(enabled=BOOLEAN, duration=number(1, 604800)),
    ),
    redirect=record("status_code", status_code=one_of("HTTP_301", "HTTP_302"), **dict.fromkeys(_UNCHANGED, TEXT)),
    fixed_response=record(
        "status_code",
        status_code=matching(r"^[245]\d\d$"),
        content_type=one_of("text/plain", "text/css", "text/html", "application/javascript", "application/json"),
        message_body={**TEXT, "maxLength": 1024},
    ),
)


def field(doc: str) -> Field:
    schema = {**list_of(_ACTION), "minItems": 1}
    return Field(schema, doc, required=True, normalize=_normalize, satisfies=_are_met, holds=True)


def _are_met(live: Sequence[Values], declared: Sequence[Values]) -> bool:
    """An action that has only its type takes any settings."""
    pairs = zip(live, declared, strict=False)
    return len(live) == len(declared) and all(wanted in (had, {"type": had["type"]}) for had, wanted in pairs)


def _normalize(actions: Sequence[Values]) -> list[Values]:
    return list(map(_action, actions))


def _action(action: Values) -> Values:
    kind, block = action["type"], _BLOCKS.get(action["type"])
    given = action.keys() - {"type"}
    if kind == "forward" and given == {"target_group_arn"}:
        return action
    if kind == "authenticate-cognito" and given == {_COGNITO}:
        return {"type": kind, _COGNITO: {n: v for n, v in present(action[_COGNITO]).items() if v != _SESSION.get(n)}}
    if given != ({block} if block else set()):
        takes = "either `target_group_arn` or `forward`" if kind == "forward" else f"`{block or 'type'}`"
        raise ValueError(f"an action of the type {kind} takes {takes}, and nothing else")
    if kind == "forward":
        return {"type": kind, **_forward(action[kind])}
    if kind == "redirect":
        return {"type": kind, kind: {name: v for name, v in action[kind].items() if v != _UNCHANGED.get(name)}}
    return {"type": kind, block: present(action[block])} if block else action


def _forward(forward: Values) -> Values:
    groups = sorted(({"weight": 1, **group} for group in forward["target_group"]), key=lambda group: group["arn"])
    if forward.get("stickiness", {}).get("enabled"):
        return {"forward": {"target_group": groups, "stickiness": forward["stickiness"]}}
    # A lone group gets everything, whatever its weight.
    return {"forward": {"target_group": groups}} if len(groups) > 1 else {"target_group_arn": groups[0]["arn"]}


def parse(items: Iterable[Reply]) -> list[Values]:
    return _normalize([_parse(item) for item in sorted(items, key=lambda item: item.get("Order", 0))])


def _parse(item: Reply) -> Values:
    kind, block = item["Type"], _BLOCKS.get(item["Type"])
    if kind == "authenticate-cognito" and (pool := item.get("AuthenticateCognitoConfig")):
        return {"type": kind, _COGNITO: from_api(pool) | {_PARAMETERS: pool.get(pascal(_PARAMETERS))}}
    if kind != "forward":
        return {"type": kind, block: from_api(item[f"{pascal(block)}Config"])} if block else {"type": kind}
    config = item.get("ForwardConfig") or {"TargetGroups": [item]}
    groups = [{"arn": each["TargetGroupArn"], "weight": each.get("Weight", 1)} for each in config["TargetGroups"]]
    sticky = config.get("TargetGroupStickinessConfig", {})
    stickiness = present({"enabled": sticky.get("Enabled"), "duration": sticky.get("DurationSeconds")})
    return {"type": kind, kind: {"target_group": groups, "stickiness": stickiness}}


def render(actions: Sequence[Values], current: Callable[[], Iterable[Reply]] = list) -> list[Reply]:
    """`current` gives the object's actions as the API has them, and is called only for authentication."""
    return [
        (_kept(action["type"], current()) if action.keys() == {"type"} else _render(action)) | {"Order": order}
        for order, action in enumerate(_normalize(actions), 1)
    ]


def _render(action: Values) -> Reply:
    if pool := action.get(_COGNITO):  # the parameters' names are the user's
        settings = to_api(_SESSION | pool) | {pascal(_PARAMETERS): pool.get(_PARAMETERS, {})}
        return {"Type": action["type"], "AuthenticateCognitoConfig": settings}
    kind, block = action["type"], _BLOCKS[action["type"]]
    if block not in action:
        return dict(to_api(action))
    if kind != "forward":
        return {"Type": kind, f"{pascal(block)}Config": to_api(action[block])}
    groups = [{"TargetGroupArn": each["arn"], "Weight": each["weight"]} for each in action[kind]["target_group"]]
    sticky = action[kind].get("stickiness", {})
    stickiness = present({"Enabled": bool(sticky), "DurationSeconds": sticky.get("duration")})
    return {"Type": kind, "ForwardConfig": {"TargetGroups": groups, "TargetGroupStickinessConfig": stickiness}}


def _kept(kind: str, current: Iterable[Reply]) -> Reply:
    for item in current:
        if item["Type"] == kind:
            oidc = item.get("AuthenticateOidcConfig")  # whose secret is never read back
            return item | ({"AuthenticateOidcConfig": oidc | {"UseExistingClientSecret": True}} if oidc else {})
    raise ProviderError(
        f"there is no {kind} action to keep", "Set the authentication up in AWS, then adopt the object."
    )


def shares(actions: Any) -> dict[Any, Fraction]:
    """Each group's part of the traffic, by its ARN or `UNKNOWN`. Empty if nothing is forwarded, or that is unknown."""
    groups = _groups(actions[-1]) if isinstance(actions, list) and actions else []
    weights = [1 if len(groups) == 1 else group.get("weight", 1) for group in groups]
    result: dict[Any, Fraction] = {}
    for group, weight in zip(groups, weights, strict=True) if is_known(weights) else ():
        result[group["arn"]] = result.get(group["arn"], 0) + Fraction(weight, sum(weights) or 1)
    return result


def with_idle_groups(actions: Sequence[Values], arns: Iterable[str]) -> list[Values]:
    *gates, last = actions
    groups = [*_groups(last), *({"arn": arn, "weight": 0} for arn in arns)]
    return [*gates, {"type": "forward", "forward": {**last.get("forward", {}), "target_group": groups}}]


def _groups(action: Any) -> list[Values]:
    if not isinstance(action, dict):
        return []
    if "target_group_arn" in action:
        return [{"arn": action["target_group_arn"]}]
    groups = forward.get("target_group") if isinstance(forward := action.get("forward"), dict) else None
    return groups if isinstance(groups, list) and UNKNOWN not in groups else []


def balancer_of(parent: Any) -> str | None:
    """From the ARN of a balancer, or of one of its listeners."""
    return "/".join(parent.split("/")[1:4]) if isinstance(parent, str) else None


def claims(actions: Any, parent: Any) -> Iterable[Span]:
    """A target group serves one balancer at a time."""
    balancer = balancer_of(parent)
    return [Span(f"balancer of {arn}", sharers=balancer) for arn in _texts(actions) if ":targetgroup/" in arn]


def _texts(value: Any) -> Iterable[str]:
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item)]
    return [value] if isinstance(value, str) else []
