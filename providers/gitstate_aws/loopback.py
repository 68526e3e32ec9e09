"""Endpoints on this machine, which are taken for emulators: how to reach them, and how they say what they lack."""

from __future__ import annotations

import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit

from gitstate_aws.errors import NO_SUCH_CALL, Failure

CRASH_PAGE = "<!doctype html> <html lang=en> <title>500 Internal Server Error</title>"

_UNKNOWN_TO_MINISTACK = re.compile(r"(Unknown|Unsupported)( [\w-]+)* (action|endpoint|operation|path)\b|No route")
_MOTO_LACKS = {  # the calls for which it has only the error page of any crash, some of which pass
    "application-autoscaling": "ListTagsForResource",
    "athena": "BatchGetNamedQuery ListPreparedStatements UpdateWorkGroup",
    "backup": "ListBackupSelections ListRecoveryPointsByBackupVault UpdateBackupPlan",
    "budgets": "DescribeBudgetActionsForBudget ListTagsForResource",
    "cloudfront": "ListCachePolicies ListCloudFrontOriginAccessIdentities ListOriginRequestPolicies"
    " ListResponseHeadersPolicies",
    "codebuild": "CreateWebhook UpdateProject",
    "cognito-idp": "ListUserPoolClientSecrets TagResource UntagResource",
    "ec2": "DescribeClientVpnEndpoints",
    "elasticache": "DeleteCacheSubnetGroup DescribeCacheParameterGroups IncreaseReplicaCount",
    "iam": "ListServiceSpecificCredentials",
    "logs": "DescribeQueryDefinitions",
    "rds": "DescribeDBProxyEndpoints DescribeOptionGroups",
    "ses": "DeleteReceiptRule",
    "shield": "AssociateHealthCheck",
    "stepfunctions": "ListStateMachineVersions",
    "wafv2": "GetPermissionPolicy ListResourcesForWebACL",
}


def is_loopback(url: str) -> bool:
    """By its text alone: a name that resolves to this machine today may lead to AWS tomorrow."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def keep_host(boto: Any) -> None:
    """S3 Control puts the account's id before the endpoint's host, and `123456789012.127.0.0.1` is nobody's name."""

    def restore(request: Any, **_: Any) -> None:
        request.url = urlsplit(request.url)._replace(netloc=urlsplit(boto.meta.endpoint_url).netloc).geturl()

    if is_loopback(boto.meta.endpoint_url):
        boto.meta.events.register("before-sign.s3-control", restore)


def lacks(boto: Any, operation: str, failure: Failure) -> bool:
    """moto has a web page for a path that it doesn't know, and ministack a bare 400 for a service, or S3's refusal."""
    service = boto.meta.service_model.service_name
    is_page = failure.code == "404" and failure.message.startswith("<!doctype html>")
    is_bare = failure.code == "400" and not failure.message and service != "s3"
    is_misread = failure.code == "InvalidURI" and service == "s3control"
    is_gap = failure.code == "500" and operation in _MOTO_LACKS.get(service, "").split()
    is_said = failure.code in NO_SUCH_CALL or bool(_UNKNOWN_TO_MINISTACK.match(failure.message))
    return is_loopback(boto.meta.endpoint_url) and (is_page or is_bare or is_misread or is_gap or is_said)
