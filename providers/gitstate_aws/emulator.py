"""All that makes up for moto's gaps. It would be wrong on AWS, so it applies only to a loopback endpoint."""

from __future__ import annotations

import ipaddress
import re
import uuid
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from gitstate.sdk import Live, Values
from gitstate_aws.errors import NO_SUCH_CALL, Failure, Fault

if TYPE_CHECKING:
    from gitstate_aws.client import Client, Reply

_UNKNOWN_TO_MINISTACK = re.compile(r"(Unknown|Unsupported)( [\w-]+)* (action|endpoint|operation|path)\b|No route")
_MOTO_LACKS = {  # the listings for which it has only the error page of any crash, some of which pass
    "cloudfront:ListCachePolicies",
    "cloudfront:ListCloudFrontOriginAccessIdentities",
    "cloudfront:ListOriginRequestPolicies",
    "cloudfront:ListResponseHeadersPolicies",
    "ec2:DescribeClientVpnEndpoints",
    "elasticache:DescribeCacheParameterGroups",
    "logs:DescribeQueryDefinitions",
    "rds:DescribeOptionGroups",
}


def is_loopback(url: str) -> bool:
    """By its text alone: a name that resolves to this machine today may lead to AWS tomorrow."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_emulated(api: Client) -> bool:
    return is_loopback(api.transport.endpoint)


def keep_host(boto: Any) -> None:
    """S3 Control puts the account's id before the endpoint's host, and `123456789012.127.0.0.1` is nobody's name."""

    def restore(request: Any, **_: Any) -> None:
        request.url = urlsplit(request.url)._replace(netloc=urlsplit(boto.meta.endpoint_url).netloc).geturl()

    if is_loopback(boto.meta.endpoint_url):
        boto.meta.events.register("before-sign.s3-control", restore)


def lacks(api: Client, call: str, failure: Failure) -> bool:
    """moto has a web page for a path that it doesn't know, and ministack a bare 400 for a service, or S3's refusal."""
    is_page = failure.code == "404" and failure.message.startswith("<!doctype html>")
    is_bare = failure.code == "400" and not failure.message and api.transport.service != "s3"
    is_misread = failure.code == "InvalidURI" and api.transport.service == "s3control"
    is_gap = call in _MOTO_LACKS and failure.fault is Fault.LOST and failure.code in ("", "500")
    is_said = failure.code in NO_SUCH_CALL or bool(_UNKNOWN_TO_MINISTACK.match(failure.message))
    return _is_emulated(api) and (is_page or is_bare or is_misread or is_gap or is_said)


def drops_new_bucket_tags(api: Client) -> bool:
    """S3 itself applies the create call's tags, so there an unmarked bucket is never ours."""
    return _is_emulated(api)


def frees_parameter_names_at_once(api: Client) -> bool:
    """SSM itself asks for 30 seconds between a delete and the name's next use."""
    return _is_emulated(api)


def queue_properties_to_repeat(api: Client, live: Live) -> Values:
    """moto drops a policy that a change doesn't repeat. On AWS, the one that was read may be a minute old."""
    policy = live.properties.get("policy")
    return {"policy": policy} if policy and _is_emulated(api) else {}


def record_creation_detour(api: Client, record: Reply) -> list[tuple[str, Reply]]:
    """moto refuses to create a record that it has ever had with the same values, so they go in over others.

    The CREATE stays in the transaction, which therefore still fails if anyone's record is there.
    """
    if not _is_emulated(api):
        return []
    return [("CREATE", record | {"HealthCheckId": str(uuid.uuid4())}), ("UPSERT", record)]


def garbles_cleared_user_data(api: Client) -> bool:
    """Once an instance's user data has been cleared, moto answers with text that is not base64."""
    return _is_emulated(api)


def runs_no_tasks(api: Client, service: Reply) -> bool:
    """moto leaves a deployment in progress for ever, and has no event to tell of it."""
    states = {each.get("rolloutState") for each in service.get("deployments", ())}
    return _is_emulated(api) and not service.get("events") and "FAILED" not in states


def cannot_list_authorizers(api: Client, routes: list[Reply]) -> bool:
    """moto fails that call, so it is made only where a route shows that there is one."""
    return _is_emulated(api) and not any(route.get("AuthorizerId") for route in routes)
