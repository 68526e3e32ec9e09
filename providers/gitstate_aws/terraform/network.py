"""Networks, instances and load balancers."""

from __future__ import annotations

import zlib
from functools import partial

from gitstate.sdk import Live, TerraformType, Values
from gitstate_aws.resources.balancing.lb import LoadBalancer
from gitstate_aws.resources.balancing.lb_listener import Listener
from gitstate_aws.resources.balancing.lb_target_group import TargetGroup
from gitstate_aws.resources.network.eip import ElasticIp
from gitstate_aws.resources.network.internet_gateway import InternetGateway
from gitstate_aws.resources.network.route import Route
from gitstate_aws.resources.network.route_table import RouteTable
from gitstate_aws.resources.network.route_table_association import RouteTableAssociation
from gitstate_aws.resources.network.subnet import Subnet
from gitstate_aws.terraform.entries import NAME_TAG, named, outputs, same, tagged, unless_same
from gitstate_aws.terraform.lookups import AbruptListener, AbruptRule, GroupWithTargets


def _route(attributes: Values, live: Live) -> Values:
    table, _, destination = live.id.partition("_")
    return {"id": f"r-{table}{zlib.crc32(destination.encode())}"}


def _association(attributes: Values, live: Live) -> Values:
    return {"id": live.outputs["association_id"]}


def _is_associated(attributes: Values, address: Live) -> bool:
    now = {"instance_id": address.properties["instance"], **address.outputs}
    declared = (name for name in ("instance_id", "network_interface_id") if attributes.get(name))
    return bool(now["association_id"]) and all(attributes[name] == now[name] for name in declared)


def _forwarding(name: str, attributes: Values) -> Values:
    """Of the actions, only the one that forwards."""
    blocks = attributes.get(name)
    for action in blocks if isinstance(blocks, list) else ():
        if isinstance(action, dict) and action.get("type") == "forward":
            if arn := action.get("target_group_arn"):
                return {name: [{"type": "forward", "target_group_arn": arn}]}
            if isinstance(weighted := action.get("forward"), list) and weighted:
                return {name: [{"type": "forward", "forward": weighted[0]}]}
    return {}


def _group_name(key: Values, attributes: Values) -> Values:
    return {"name": key["name"].rpartition(":targetgroup/")[2].partition("/")[0]}


def _target(attributes: Values, group: Live) -> tuple[str, int | None]:
    return attributes["target_id"], attributes.get("port") or group.properties["port"]


def _has_target(attributes: Values, group: Live) -> bool:
    targets = [_target(each, group) for each in group.properties["targets"]]
    return group.id == attributes["target_group_arn"] and _target(attributes, group) in targets


_BALANCING = {
    "": named(LoadBalancer, "arn_suffix", "dns_name", "zone_id"),
    "_listener": TerraformType(
        AbruptListener, same(*Listener.key), seed=outputs("arn"), declares=partial(_forwarding, "default_action")
    ),
    "_listener_rule": TerraformType(
        AbruptRule, same("listener_arn") | NAME_TAG, seed=outputs("arn"), declares=partial(_forwarding, "action")
    ),
    "_target_group": named(TargetGroup, "arn_suffix"),
    "_target_group_attachment": TerraformType(
        GroupWithTargets,
        {"name": "target_group_arn"},
        adjust=_group_name,
        part="target",
        also=("target_id", "port"),
        wanted=frozenset({"targets"}),
        exists=_has_target,
        declares=lambda attributes: {"target": attributes},
        remainder=unless_same(_target),
        seed=lambda attributes, group: {"id": f"{group.id},{attributes['target_id']}"},
    ),
}

TYPES = {
    **{f"aws_{stem}{rest}": entry for stem in ("lb", "alb") for rest, entry in _BALANCING.items()},
    "aws_eip": tagged(ElasticIp, "allocation_id", "public_ip"),
    "aws_eip_association": TerraformType(
        ElasticIp,
        by_id="allocation_id",
        part="association",
        also=("instance_id", "network_interface_id"),
        exists=_is_associated,
        remainder=unless_same(_association),
        seed=_association,
        becomes="instance",
    ),
    "aws_internet_gateway_attachment": TerraformType(
        InternetGateway,
        by_id="internet_gateway_id",
        part="attachment",
        also=("vpc_id",),
        exists=lambda attributes, gateway: gateway.properties["vpc_id"] == attributes["vpc_id"],
        seed=lambda attributes, gateway: {"id": f"{gateway.id}:{attributes['vpc_id']}"},
        inlined_as=("vpc_id",),
        becomes="vpc_id",
    ),
    "aws_route": TerraformType(
        Route,
        same(*Route.key),
        seed=_route,
        marked=False,
        parent=("route_table_id", RouteTable),
        inlined_as=("route",),
    ),
    "aws_route_table_association": TerraformType(
        RouteTableAssociation, same("subnet_id"), seed=_association, marked=False, parent=("subnet_id", Subnet)
    ),
}
