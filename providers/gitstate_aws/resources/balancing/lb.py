from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Field, Live, Output, Permissions, ProviderError, Query, State, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import Scalar, member
from gitstate_aws.declared.members import Document
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, flag, number, one_of, present, record, text, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.balancing.elbv2 import NAME, Elbv2Resource, permitting
from gitstate_aws.tags import Tags
from gitstate_aws.unshown import unless_shown

_CROSS_ZONE = "enable_cross_zone_load_balancing"
_ATTRIBUTES = Document(
    enable_deletion_protection=member(
        '"deletion_protection.enabled"', "Whether AWS refuses to delete it.", shape=Scalar(BOOLEAN), default=False
    ),
    enable_cross_zone_load_balancing=member(
        '"load_balancing.cross_zone.enabled"',
        "Network: whether each node sends to targets in every zone.",
        shape=Scalar(BOOLEAN),
        default=False,
    ),
    idle_timeout=member(
        '"idle_timeout.timeout_seconds"',
        "Application: seconds for which a connection may be idle.",
        shape=Scalar(number(1, 4000)),
        default=60,
    ),
    enable_http2=member(
        '"routing.http2.enabled"', "Application: whether clients may use HTTP/2.", shape=Scalar(BOOLEAN), default=True
    ),
    drop_invalid_header_fields=member(
        '"routing.http.drop_invalid_header_fields.enabled"',
        "Application: whether headers with invalid names are removed.",
        shape=Scalar(BOOLEAN),
        default=False,
    ),
    preserve_host_header=member(
        '"routing.http.preserve_host_header.enabled"',
        "Application: whether targets get the Host header unchanged.",
        shape=Scalar(BOOLEAN),
        default=False,
    ),
    desync_mitigation_mode=member(
        '"routing.http.desync_mitigation_mode"',
        "Application: how ambiguous requests are treated.",
        shape=Scalar(one_of("monitor", "defensive", "strictest")),
        default="defensive",
    ),
)
_HTTP_ONLY = _ATTRIBUTES.fields.keys() - {"enable_deletion_protection", _CROSS_ZONE}


def _access_logs(logs: Values) -> Values | None:
    return present({"bucket": logs["bucket"], "prefix": logs.get("prefix")}) if logs.get("enabled", True) else None


class LoadBalancer(Elbv2Resource):
    name = "aws.lb"
    doc = "An application or network load balancer. Its `id` is its ARN."
    example = """\
network:
  type: aws.vpc
  key:
    tags: {Name: shop}
  properties: {cidr_block: 10.0.0.0/16}
zone_a:
  type: aws.subnet
  key:
    tags: {Name: shop-a}
  properties:
    vpc_id: ${{ resources.network.id }}
    cidr_block: 10.0.1.0/24
    availability_zone: us-east-1a
zone_b:
  type: aws.subnet
  key:
    tags: {Name: shop-b}
  properties:
    vpc_id: ${{ resources.network.id }}
    cidr_block: 10.0.2.0/24
    availability_zone: us-east-1b
front:
  type: aws.lb
  key: {name: shop}
  properties:
    internal: true
    subnets:
      - ${{ resources.zone_a.id }}
      - ${{ resources.zone_b.id }}
    drop_invalid_header_fields: true
"""
    notes = """\
A balancer that is not `internal` needs its VPC's internet gateway: name that in `depends_on`. A balancer can't move to
another VPC, and a network balancer that was made without security groups can't gain any: give it a new name.

A plan that would delete or replace a balancer with `enable_deletion_protection` is refused, also with
`deletion: force`. A delete takes all its listeners with it, so it needs `deletion: force` if any lacks our mark. It
waits until the balancer's network interfaces are detached.

Unlike Terraform, gitstate takes `access_logs` as enabled unless they say otherwise. Gateway balancers and
`subnet_mapping` are not supported.
"""
    key = {"name": text("The name, of up to 32 characters.", f"^(?!internal-){NAME}", required=True)}
    properties = {
        "load_balancer_type": Field(
            one_of("application", "network"), "HTTP, or TCP and UDP.", default="application", immutable=True
        ),
        "internal": flag("Whether it has only private addresses.", default=False, immutable=True),
        "subnets": Field(
            {**TEXTS, "minItems": 1},
            "One subnet in each zone; an application balancer needs two zones.",
            required=True,
            normalize=unordered,
            holds=True,
        ),
        "security_groups": Field(
            TEXTS,
            "Without any, an application balancer gets the VPC's default.",
            normalize=lambda ids: unordered(ids) or None,
            holds=True,
        ),
        "ip_address_type": Field(
            one_of("ipv4", "dualstack", "dualstack-without-public-ipv4"), "What clients connect with.", default="ipv4"
        ),
        **_ATTRIBUTES.fields,
        "access_logs": Field(
            record("bucket", bucket=TEXT, prefix=TEXT, enabled=BOOLEAN),
            "Where requests are logged. The bucket's policy must already admit the balancer.",
            default=None,
            normalize=_access_logs,
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The balancer's ARN.", identifies=True),
        "arn_suffix": Output("Its `LoadBalancer` dimension in CloudWatch."),
        "dns_name": Output("The name that clients connect to.", recognizable=True),
        "zone_id": Output("The hosted zone of that name, for an alias record."),
        "vpc_id": Output("The VPC of its subnets."),
    }
    for_endpoints = ("dns_name",)
    permissions = permitting(
        read="DescribeLoadBalancers DescribeLoadBalancerAttributes DescribeListeners",
        write="CreateLoadBalancer DeleteLoadBalancer ModifyLoadBalancerAttributes SetSubnets SetSecurityGroups"
        " SetIpAddressType",
        also=Permissions(
            write=(
                "ec2:DescribeAccountAttributes",
                "ec2:DescribeInternetGateways",
                "ec2:DescribeNetworkInterfaces",
                "ec2:DescribeSecurityGroups",
                "ec2:DescribeSubnets",
                "ec2:DescribeVpcs",
                "ec2:GetSecurityGroupsForVpc",
                "iam:CreateServiceLinkedRole",
            )
        ),
    )
    create_overwrites = True
    settles = True
    timeout = 900

    noun = "LoadBalancer"
    child = "Listener"
    protection = "enable_deletion_protection"
    plain = "subnets security_groups access_logs"
    absent = ("LoadBalancerNotFound", "ListenerNotFound")
    passing = {
        "SubnetNotFound": 1,
        "InvalidSecurityGroup": 1,
        "InvalidSubnet:internet gateway": 2,
        "InvalidConfigurationRequest:Access Denied for bucket": 1,
        "ResourceInUse": 2,
    }

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found = zip(queries, super().find(queries), strict=True)
        return [lives or (self._lingering(query.id) if query.id else []) for query, lives in found]

    def _lingering(self, arn: str) -> list[Live]:
        """A deleted balancer is gone from its API at once, while its interfaces still hold subnets and groups."""
        named = [{"Name": "description", "Values": [f"ELB {_suffix(arn)}"]}]
        interfaces = self.connection.client("ec2").items(
            "DescribeNetworkInterfaces", "NetworkInterfaces", Filters=named
        )
        return [Live(arn, None, state=State.GOING)] if any(each["Status"] != "available" for each in interfaces) else []

    def scan(self) -> Iterable[Query]:
        items = self.scanned(self.listed(self.noun), lambda item: item.get("Type") == "gateway")
        return [Query({"name": item["LoadBalancerName"]}) for item in items]

    def parse(self, item: Reply, tagged: Tags, wanted: frozenset[str]) -> Live:
        arn, status = item["LoadBalancerArn"], item["State"]["Code"]
        attributes = self.attributes(arn)  # always, since a delete must know of its protection
        if item.get("Type") == "application":  # where it is on, and can't be changed
            attributes.pop("load_balancing.cross_zone.enabled", None)
        logs = {name: attributes.get(f"access_logs.s3.{name}") for name in ("bucket", "prefix")}
        properties = _ATTRIBUTES.properties(attributes) | {
            "load_balancer_type": item.get("Type"),
            "internal": item["Scheme"] == "internal" if "Scheme" in item else None,
            "subnets": [zone["SubnetId"] for zone in item.get("AvailabilityZones", ())],
            "security_groups": item.get("SecurityGroups") or None,
            "ip_address_type": item.get("IpAddressType"),
            "access_logs": present(logs) if attributes.get("access_logs.s3.enabled") == "true" else None,
        }
        outputs = {
            "arn": arn,
            "arn_suffix": _suffix(arn),
            "dns_name": item.get("DNSName"),
            "zone_id": item.get("CanonicalHostedZoneId"),
            "vpc_id": item.get("VpcId"),
        }
        live = self.live(arn, tagged, properties, outputs, State.BUSY if status == "provisioning" else State.READY)
        live = unless_shown(live, "load_balancer_type", "internal", "ip_address_type")
        return replace(live, unfinished=frozenset({"subnets"})) if status == "failed" else live

    def create(self, desired: Desired) -> Live:
        wanted = self.defaults() | self.canonical(desired.properties)
        return self.make(
            desired,
            "DuplicateLoadBalancerName",
            Name=desired.key["name"],
            Type=wanted["load_balancer_type"],
            Scheme="internal" if wanted["internal"] else "internet-facing",
            Subnets=wanted["subnets"],
            SecurityGroups=wanted.get("security_groups"),
            IpAddressType=wanted["ip_address_type"],
        )

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if live.unfinished:
            reason = self.item(live)["State"].get("Reason", "it gave no reason")
            raise ProviderError(f"AWS could not set the balancer up: {reason}", "Give it a new name, or delete it.")
        changes = self.canonical(changes)
        narrows = changes.get("ip_address_type") == "ipv4"
        if narrows:  # while it has IPv6 addresses, every subnet needs an IPv6 range
            self.send("SetIpAddressType", live, IpAddressType="ipv4")
        if "security_groups" in changes:
            self.send("SetSecurityGroups", live, SecurityGroups=changes["security_groups"] or [])
        if "subnets" in changes:
            self.send("SetSubnets", live, Subnets=changes["subnets"])
        if "ip_address_type" in changes and not narrows:
            self.send("SetIpAddressType", live, IpAddressType=changes["ip_address_type"])
        attributes = _ATTRIBUTES.changed({}, changes)
        if "access_logs" in changes:
            logs = changes["access_logs"]
            settings = {"enabled": "true", "prefix": "", **logs} if logs else {"enabled": "false"}
            attributes |= {f"access_logs.s3.{name}": value for name, value in settings.items()}
        self.set_attributes(live, attributes)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        kind, subnets = properties.get("load_balancer_type", "application"), properties.get("subnets")
        if kind == "network":
            for name in sorted(_HTTP_ONLY & properties.keys()):
                yield name, f"`{name}` is only for an application balancer"
        elif kind == "application":
            if _CROSS_ZONE in properties:
                yield _CROSS_ZONE, f"`{_CROSS_ZONE}` is only for a network balancer; the other kind always does"
            if isinstance(subnets, list) and len(subnets) < 2:
                yield "subnets", "an application balancer needs subnets in two zones"
            if properties.get("security_groups") == []:
                yield "security_groups", "an application balancer needs a security group"


def _suffix(arn: str) -> str:
    return arn.partition(":loadbalancer/")[2]
