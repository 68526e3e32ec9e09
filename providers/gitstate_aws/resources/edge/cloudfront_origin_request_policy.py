from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.declared import member
from gitstate_aws.resource import Problems
from gitstate_aws.resources.edge.exactly import EXACTLY
from gitstate_aws.resources.edge.policies import COMMENT_PROPERTY, FORWARDED, Policy, unlisted


class OriginRequestPolicy(Policy):
    name = "aws.cloudfront_origin_request_policy"
    doc = "Says what an origin gets beyond the cache key. Its `id` goes in a behavior's `origin_request_policy_id`."
    example = """\
to_app:
  type: aws.cloudfront_origin_request_policy
  key: {name: shop-to-app}
  properties:
    cookies_config: {cookie_behavior: whitelist, cookies: {items: [session]}}
    headers_config: {header_behavior: allViewer}
    query_strings_config: {query_string_behavior: all}
"""
    properties = {
        "cookies_config": member("CookiesConfig", "Which cookies.", required=True, **EXACTLY),
        "headers_config": member("HeadersConfig", "Which headers.", required=True, **EXACTLY),
        "query_strings_config": member("QueryStringsConfig", "Which query parameters.", required=True, **EXACTLY),
        "comment": COMMENT_PROPERTY,
    }
    nested = FORWARDED
    plain = "*_config"

    noun = "OriginRequestPolicy"

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        return unlisted(properties)
