from __future__ import annotations

from gitstate_aws.declared import Nested, member
from gitstate_aws.fields import one_of
from gitstate_aws.resources.edge.exactly import EXACTLY
from gitstate_aws.resources.edge.policies import COMMENT_PROPERTY, Policy, names

_METHODS = one_of("GET", "POST", "OPTIONS", "PUT", "DELETE", "PATCH", "HEAD", "ALL")


class ResponseHeadersPolicy(Policy):
    name = "aws.cloudfront_response_headers_policy"
    doc = "Adds headers to responses, or takes them off. Its `id` goes in a behavior's `response_headers_policy_id`."
    example = """\
secure:
  type: aws.cloudfront_response_headers_policy
  key: {name: shop-secure}
  properties:
    security_headers_config:
      strict_transport_security: {access_control_max_age_sec: 31536000, include_subdomains: true, override: true}
      frame_options: {frame_option: DENY, override: true}
    custom_headers_config:
      items: [{header: Permissions-Policy, value: "camera=()", override: false}]
"""
    properties = {
        "security_headers_config": member(
            "SecurityHeadersConfig",
            "Security headers. With `override`, one replaces the origin's.",
            default={},
            **EXACTLY,
        ),
        "cors_config": member("CorsConfig", "Headers for requests from other sites.", default=None, **EXACTLY),
        "custom_headers_config": member(
            "CustomHeadersConfig", "Any other headers to add.", picks={"items": "Items"}, default={}, **EXACTLY
        ),
        "remove_headers_config": member(
            "RemoveHeadersConfig", "Headers to take off.", picks={"items": "Items"}, default={}, **EXACTLY
        ),
        "server_timing_headers_config": member(
            "ServerTimingHeadersConfig", "The percentage of responses with `Server-Timing`.", default=None, **EXACTLY
        ),
        "comment": COMMENT_PROPERTY,
    }
    nested = {f"AccessControl{each}": names() for each in ("AllowOrigins", "AllowHeaders", "ExposeHeaders")} | {
        "AccessControlAllowMethods": names(_METHODS),
        "SamplingRate": Nested(default=0),
    }
    plain = "*_config"

    noun = "ResponseHeadersPolicy"
