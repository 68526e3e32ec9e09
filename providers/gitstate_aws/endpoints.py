"""Where a service's calls go under the `endpoints` of a Terraform `provider` block."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from gitstate.sdk import ProviderError

# Terraform knows a service by botocore's name or by its id, and by these too.
_ALSO = {
    "amp": ("prometheus", "prometheusservice"),
    "application-autoscaling": ("appautoscaling",),
    "cloudcontrol": ("cloudcontrolapi",),
    "codedeploy": ("deploy",),
    "elasticbeanstalk": ("beanstalk",),
    "es": ("elasticsearch",),
    "events": ("cloudwatchevents",),
    "grafana": ("amg", "managedgrafana"),
    "kafka": ("msk",),
    "logs": ("cloudwatchlog",),
    "opensearch": ("opensearchservice",),
    "resourcegroupstaggingapi": ("resourcegroupstagging",),
    "s3": ("s3api",),
}


def endpoint_for(service: str, service_id: str, endpoints: Mapping[str, str]) -> str | None:
    """`None` leaves it to the SDK. But where STS is elsewhere, as with an emulator, AWS itself is another cloud."""
    names = [*(re.sub(r"\W", "", name).lower() for name in (service, service_id)), *_ALSO.get(service, ())]
    if url := next((endpoints[name] for name in names if name in endpoints), None):
        return url if "://" in url else f"https://{url}"
    sts, default = endpoints.get("sts", ""), os.environ.get("AWS_ENDPOINT_URL", "")
    if sts and sts.rstrip("/") != default.rstrip("/") and not re.search(r"\.(?:amazonaws\.com|api\.aws)\b", sts):
        raise ProviderError(
            f"`endpoints` has an address for sts, and none for {service}",
            f"Add `{names[0]}` to it, or set AWS_ENDPOINT_URL.",
        )
    return None
