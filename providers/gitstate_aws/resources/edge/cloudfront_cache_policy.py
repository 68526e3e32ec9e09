from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.declared import Nested, member
from gitstate_aws.fields import number
from gitstate_aws.resource import Problems
from gitstate_aws.resources.edge.exactly import EXACTLY
from gitstate_aws.resources.edge.policies import COMMENT_PROPERTY, FORWARDED, Policy, unlisted

_KEY = "parameters_in_cache_key_and_forwarded_to_origin"


class CachePolicy(Policy):
    name = "aws.cloudfront_cache_policy"
    doc = "Says what a distribution caches by, and for how long. Its `id` goes in a behavior's `cache_policy_id`."
    example = """\
by_language:
  type: aws.cloudfront_cache_policy
  key: {name: shop-by-language}
  properties:
    default_ttl: 3600
    parameters_in_cache_key_and_forwarded_to_origin:
      enable_accept_encoding_gzip: true
      cookies_config: {cookie_behavior: none}
      headers_config: {header_behavior: whitelist, headers: {items: [Accept-Language]}}
      query_strings_config: {query_string_behavior: all}
"""
    properties = {
        _KEY: member(
            "ParametersInCacheKeyAndForwardedToOrigin",
            "The parts of a request that the cache tells apart, which the origin gets too.",
            required=True,
            **EXACTLY,
        ),
        "min_ttl": member("MinTTL", "The fewest seconds that an object stays.", schema=number(0), default=0),
        "default_ttl": member("DefaultTTL", "The seconds if the origin doesn't say.", schema=number(0), default=86400),
        "max_ttl": member(
            "MaxTTL", "The most seconds that the origin can ask for.", schema=number(0), default=31536000
        ),
        "comment": COMMENT_PROPERTY,
    }
    nested = FORWARDED | {"EnableAcceptEncodingGzip": Nested(default=False)}
    plain = _KEY

    noun = "CachePolicy"

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from ((_KEY, f"in `{name}`, {fault}") for name, fault in unlisted(properties.get(_KEY)))
        ttls = {n: properties[n] for n in ("min_ttl", "default_ttl", "max_ttl") if isinstance(properties.get(n), int)}
        if list(ttls.values()) != sorted(ttls.values()):
            yield next(iter(ttls)), "`min_ttl` can be at most `default_ttl`, and that at most `max_ttl`"
