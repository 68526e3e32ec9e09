from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from gitstate.sdk import UNKNOWN, Desired, Field, Live, Output, Query, Span, Values
from gitstate_aws import emulator, tags
from gitstate_aws.client import Reply
from gitstate_aws.fields import integer, one_of, present, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.balancing import actions
from gitstate_aws.resources.balancing.elbv2 import PROTOCOLS, permitting
from gitstate_aws.resources.balancing.forwarding import Forwarder
from gitstate_aws.resources.balancing.lb import LoadBalancer
from gitstate_aws.tags import Tags

_SECURE = ("HTTPS", "TLS")
_USUAL_POLICY = "ELBSecurityPolicy-2016-08"  # what a listener gets that is created without one


def _request(properties: Values) -> dict[str, Any]:
    certificate = properties.get("certificate_arn")
    return {
        "Protocol": properties.get("protocol"),
        "SslPolicy": properties.get("ssl_policy"),
        "Certificates": certificate and [{"CertificateArn": certificate}],
    }


class Listener(Forwarder):
    name = "aws.lb_listener"
    doc = "A port on which a load balancer takes connections. Its `id` is its ARN."
    example = f"""\
{LoadBalancer.example}\
http:
  type: aws.lb_listener
  key:
    load_balancer_arn: ${{{{ resources.front.arn }}}}
    port: 80
  properties:
    protocol: HTTP
    default_action:
      - type: redirect
        redirect: {{protocol: HTTPS, port: 443, status_code: HTTP_301}}
"""
    notes = f"""\
{actions.NOTES}
A target group serves one balancer at a time. So renaming or replacing a balancer is refused while one of its groups
has a healthy target. Declare the new balancer beside it with groups of its own, move DNS, and then remove the old one.

A delete takes all its rules with it, so it needs `deletion: force` if any lacks our mark. Certificates other than the
default one are each an `aws.lb_listener_certificate`, and count as contents too.
"""
    key = {
        "load_balancer_arn": text("The balancer.", "^arn:", required=True, holds=True),
        "port": integer("The port.", 1, 65535, required=True),
    }
    properties = {
        "protocol": Field(one_of(*PROTOCOLS), "HTTP or HTTPS on an application balancer.", required=True),
        "certificate_arn": text("HTTPS and TLS: the default certificate.", "^arn:", default=None, holds=True),
        "ssl_policy": text("HTTPS and TLS: the versions and ciphers. AWS's default still admits TLS 1.0."),
        "default_action": actions.field("What happens to a request that no rule matches."),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The listener's ARN.", identifies=True)}
    permissions = permitting(
        read="DescribeListeners DescribeRules DescribeTargetGroups DescribeTargetHealth DescribeListenerCertificates",
        write="CreateListener DeleteListener ModifyListener",
        scan="DescribeLoadBalancers",
        also=actions.PERMISSIONS,
    )
    create_overwrites = True

    noun = "Listener"
    parent = ("load_balancer_arn", "LoadBalancerArn")
    child = "Rule"
    acting = ("default_action", "DefaultActions")
    plain = "certificate_arn ssl_policy default_action"
    absent = ("ListenerNotFound", "LoadBalancerNotFound", "RuleNotFound")
    passing = {**actions.PASSING, "CertificateNotFound": 4}

    def fits(self, item: Reply, query: Query) -> bool:
        return bool(item.get("Port") == query.key.get("port"))

    def everywhere(self) -> list[Reply]:
        """The listeners of every balancer."""
        arns = [item["LoadBalancerArn"] for item in self.listed("LoadBalancer")]
        return [item for items in self.connection.runtime.map(self.under, arns) for item in items]

    def scan(self) -> Iterable[Query]:
        items = self.scanned(self.everywhere(), lambda item: not item.get("Port"))
        keys = ({"load_balancer_arn": item["LoadBalancerArn"], "port": item.get("Port")} for item in items)
        return [Query(present(key)) for key in keys]

    def parse(self, item: Reply, tagged: Tags, wanted: frozenset[str]) -> Live:
        arn, secure = item["ListenerArn"], item if item.get("Protocol") in _SECURE else {}
        properties = {
            "protocol": item.get("Protocol"),
            "certificate_arn": next((each["CertificateArn"] for each in secure.get("Certificates", ())), None),
            "ssl_policy": secure.get("SslPolicy"),
            "default_action": actions.parse(item["DefaultActions"]),
        }
        return self.live(arn, tagged, properties, {"arn": arn})

    def create(self, desired: Desired) -> Live:
        return self.make(
            desired,
            "DuplicateListener",
            LoadBalancerArn=desired.key["load_balancer_arn"],
            Port=desired.key["port"],
            DefaultActions=actions.render(desired.properties["default_action"]),
            **_request(desired.properties),
        )

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if changes.get("protocol") in _SECURE and live.properties["protocol"] not in _SECURE:
            changes = {**changes, "ssl_policy": changes.get("ssl_policy") or _USUAL_POLICY}  # here AWS picks none
        self.send("ModifyListener", live, **_request(changes), **self.new_actions(live, changes))

    def parts(self, live: Live) -> Mapping[str, str]:
        if live.properties["protocol"] not in _SECURE:
            return {}
        own = [each.get("certificate_arn") for each in (live.properties, *live.declared)]
        pages = emulator.held(self.api.pages("DescribeListenerCertificates", ListenerArn=live.id))
        arns = (each["CertificateArn"] for page in pages for each in page.get("Certificates", ()))
        others = (arn for arn in arns if arn not in own)
        return {f"{live.id}_{arn}": f"the certificate {arn}" for arn in others}

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        return actions.claims(values.get("default_action"), values.get("load_balancer_arn"))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        protocol = properties.get("protocol", UNKNOWN)
        if protocol in _SECURE and "certificate_arn" not in properties:
            yield "protocol", f"{protocol} needs `certificate_arn`"
        for name in ("certificate_arn", "ssl_policy"):
            if name in properties and protocol not in (*_SECURE, UNKNOWN):
                yield name, f"`{name}` needs the protocol HTTPS or TLS"
