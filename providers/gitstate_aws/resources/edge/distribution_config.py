"""A distribution's properties, and where each is in the one document that CloudFront takes and gives."""

from __future__ import annotations

from gitstate_aws.client import Reply
from gitstate_aws.declared.members import Document
from gitstate_aws.declared.shapes import Scalar, Shape
from gitstate_aws.fields import BOOLEAN, TEXT, matching, number, one_of
from gitstate_aws.resources.edge.shapes import Block, Counted, whole

_TEXT, _OPTIONAL, _FLAG = Scalar(TEXT, ""), Scalar(TEXT), Scalar(BOOLEAN, False)
_HOST = Scalar(TEXT, spell=lambda name: name.lower().removesuffix("."))
_NONE = {"Quantity": 0}
_DEFAULT_CERTIFICATE = {"CloudFrontDefaultCertificate": True, "MinimumProtocolVersion": "TLSv1"}
_NO_LOGS = {"Enabled": False, "IncludeCookies": False, "Bucket": "", "Prefix": ""}
_USED_BY_BEHAVIORS = (
    "aws.cloudfront_cache_policy aws.cloudfront_origin_request_policy aws.cloudfront_response_headers_policy"
    " aws.cloudfront_function"
)


def _without(document: Reply, *names: str) -> Reply:
    return {name: value for name, value in document.items() if name not in names}


def _one_kind_of_origin(origin: Reply) -> Reply:
    if "CustomOriginConfig" in origin:
        return _without(origin, "S3OriginConfig", "VpcOriginConfig")
    return _without(origin, "S3OriginConfig") if "VpcOriginConfig" in origin else origin


def _one_way_to_cache(behavior: Reply) -> Reply:
    if behavior.get("CachePolicyId"):
        return _without(behavior, "ForwardedValues", "MinTTL", "DefaultTTL", "MaxTTL")
    return behavior


def _one_certificate(viewer: Reply) -> Reply:
    if not (viewer.get("ACMCertificateArn") or viewer.get("IAMCertificateId")):
        return _DEFAULT_CERTIFICATE
    return _without(viewer, "Certificate", "CertificateSource") | {"CloudFrontDefaultCertificate": False}


_ORIGIN = Block(
    {
        "origin_id": ("Id", _TEXT),
        "domain_name": ("DomainName", _HOST),
        "origin_path": ("OriginPath", _TEXT),
        "origin_access_control_id": ("OriginAccessControlId", _TEXT),
        "s3_origin_config": (
            "S3OriginConfig",
            Block({"origin_access_identity": ("OriginAccessIdentity", _TEXT)}, off={"OriginAccessIdentity": ""}),
        ),
        "custom_origin_config": (
            "CustomOriginConfig",
            Block(
                {
                    "origin_protocol_policy": (
                        "OriginProtocolPolicy",
                        Scalar(one_of("https-only", "http-only", "match-viewer"), "https-only"),
                    ),
                    "http_port": ("HTTPPort", Scalar(number(1, 65535), 80)),
                    "https_port": ("HTTPSPort", Scalar(number(1, 65535), 443)),
                    "origin_ssl_protocols": (
                        "OriginSslProtocols",
                        Counted(Scalar(one_of("SSLv3", "TLSv1", "TLSv1.1", "TLSv1.2")), ("TLSv1.2",)),
                    ),
                    "origin_read_timeout": ("OriginReadTimeout", Scalar(number(1), 30)),
                    "origin_keepalive_timeout": ("OriginKeepaliveTimeout", Scalar(number(1), 5)),
                },
                required=("origin_protocol_policy",),
            ),
        ),
        "connection_attempts": ("ConnectionAttempts", Scalar(number(1, 3), 3)),
        "connection_timeout": ("ConnectionTimeout", Scalar(number(1, 10), 10)),
    },
    required=("origin_id", "domain_name"),
    filler={"CustomHeaders": _NONE},
    settle=_one_kind_of_origin,
)
_ORIGIN_GROUP = Block(
    {
        "origin_id": ("Id", _TEXT),
        "failover_criteria": (
            "FailoverCriteria",
            Block({"status_codes": ("StatusCodes", Counted(Scalar(number(400, 599)), least=1))}, ("status_codes",)),
        ),
        "member": (
            "Members",
            Counted(Block({"origin_id": ("OriginId", _TEXT)}, ("origin_id",)), ordered=True, least=2),
        ),
    },
    required=("origin_id", "failover_criteria", "member"),
)

_METHODS = Counted(Scalar(one_of("GET", "HEAD", "OPTIONS", "PUT", "POST", "PATCH", "DELETE")), ("GET", "HEAD"))
_EVENT = ("EventType", Scalar(one_of("viewer-request", "viewer-response", "origin-request", "origin-response")))
_COOKIES = Block(
    {
        "forward": ("Forward", Scalar(one_of("none", "whitelist", "all"))),
        "whitelisted_names": ("WhitelistedNames", Counted(_TEXT)),
    },
    required=("forward",),
)
_FORWARDED = Block(
    {
        "query_string": ("QueryString", _FLAG),
        "query_string_cache_keys": ("QueryStringCacheKeys", Counted(_TEXT)),
        "headers": ("Headers", Counted(_TEXT)),
        "cookies": ("Cookies", _COOKIES),
    },
    required=("query_string", "cookies"),
)
_FUNCTION = Block({"event_type": _EVENT, "function_arn": ("FunctionARN", _TEXT)}, ("event_type", "function_arn"))
_LAMBDA = Block(
    {"event_type": _EVENT, "lambda_arn": ("LambdaFunctionARN", _TEXT), "include_body": ("IncludeBody", _FLAG)},
    required=("event_type", "lambda_arn"),
)


def _behavior(**more: tuple[str, Shape]) -> Block:
    return Block(
        {
            **more,
            "target_origin_id": ("TargetOriginId", _TEXT),
            "viewer_protocol_policy": (
                "ViewerProtocolPolicy",
                Scalar(one_of("redirect-to-https", "https-only", "allow-all"), "redirect-to-https"),
            ),
            "allowed_methods": ("AllowedMethods", _METHODS),
            "cached_methods": ("AllowedMethods.CachedMethods", _METHODS),
            "compress": ("Compress", _FLAG),
            "cache_policy_id": ("CachePolicyId", _OPTIONAL),
            "origin_request_policy_id": ("OriginRequestPolicyId", _OPTIONAL),
            "response_headers_policy_id": ("ResponseHeadersPolicyId", _OPTIONAL),
            "forwarded_values": ("ForwardedValues", _FORWARDED),
            "min_ttl": ("MinTTL", Scalar(number(0), 0)),
            "default_ttl": ("DefaultTTL", Scalar(number(0), 86400)),
            "max_ttl": ("MaxTTL", Scalar(number(0), 31536000)),
            "function_association": ("FunctionAssociations", Counted(_FUNCTION)),
            "lambda_function_association": ("LambdaFunctionAssociations", Counted(_LAMBDA)),
        },
        required=(*more, "target_origin_id"),
        filler={"SmoothStreaming": False, "FieldLevelEncryptionId": "", "TrustedSigners": {"Enabled": False, **_NONE}},
        settle=_one_way_to_cache,
    )


_ERROR = Block(
    {
        "error_code": ("ErrorCode", Scalar(number(400, 599))),
        "response_code": ("ResponseCode", Scalar(matching(r"^\d{3}$"), "")),
        "response_page_path": ("ResponsePagePath", Scalar(matching("^/"), "")),
        "error_caching_min_ttl": ("ErrorCachingMinTTL", Scalar(number(0), 10)),
    },
    required=("error_code",),
)
_CERTIFICATE = Block(
    {
        "acm_certificate_arn": ("ACMCertificateArn", _OPTIONAL),
        "iam_certificate_id": ("IAMCertificateId", _OPTIONAL),
        "cloudfront_default_certificate": ("CloudFrontDefaultCertificate", _FLAG),
        "ssl_support_method": ("SSLSupportMethod", Scalar(one_of("sni-only", "vip", "static-ip"), "sni-only")),
        "minimum_protocol_version": ("MinimumProtocolVersion", Scalar(matching("^(TLS|SSL)v"), "TLSv1.2_2021")),
    },
    off=_DEFAULT_CERTIFICATE,
    settle=_one_certificate,
)
_COUNTRIES = Block(
    {
        "restriction_type": ("RestrictionType", Scalar(one_of("none", "whitelist", "blacklist"))),
        "locations": ("", Counted(Scalar(matching("^[A-Za-z]{2}$"), spell=str.upper))),
    },
    required=("restriction_type",),
)
_RESTRICTIONS = Block(
    {"geo_restriction": ("GeoRestriction", _COUNTRIES)},
    required=("geo_restriction",),
    off={"GeoRestriction": {"RestrictionType": "none"}},
)
_LOGGING = Block(
    {"bucket": ("Bucket", _HOST), "prefix": ("Prefix", _TEXT), "include_cookies": ("IncludeCookies", _FLAG)},
    required=("bucket",),
    off=_NO_LOGS,
    settle=lambda logging: logging | {"Enabled": True} if logging.get("Bucket") else _NO_LOGS,
)

MEMBERS = Document(
    enabled=whole("Enabled", Scalar(BOOLEAN), "Whether it serves requests.", required=True),
    origin=whole(
        "Origins",
        Counted(_ORIGIN, label=("origin_id", "Id"), least=1),
        "Where content comes from: a bucket, or with `custom_origin_config` any web server.",
        required=True,
        holds="aws.cloudfront_origin_access_control aws.cloudfront_origin_access_identity",
    ),
    origin_group=whole(
        "OriginGroups",
        Counted(_ORIGIN_GROUP, label=("origin_id", "Id")),
        "Pairs of origins, of which the second answers when the first fails.",
    ),
    default_cache_behavior=whole(
        "DefaultCacheBehavior",
        _behavior(),
        "How requests are served and cached. It needs `cache_policy_id`, or the older `forwarded_values`.",
        required=True,
        holds=_USED_BY_BEHAVIORS,
    ),
    ordered_cache_behavior=whole(
        "CacheBehaviors",
        Counted(_behavior(path_pattern=("PathPattern", _TEXT)), label=("path_pattern", "PathPattern"), ordered=True),
        "The same for some paths. The first that matches wins.",
        holds=_USED_BY_BEHAVIORS,
    ),
    aliases=whole("Aliases", Counted(_HOST), "Its own host names, which `viewer_certificate` must cover."),
    viewer_certificate=whole(
        "ViewerCertificate",
        _CERTIFICATE,
        "The certificate for `aliases`. One from ACM must be in us-east-1.",
        holds=True,
    ),
    default_root_object=whole("DefaultRootObject", _TEXT, "What a request for `/` gets, such as `index.html`."),
    custom_error_response=whole(
        "CustomErrorResponses", Counted(_ERROR), "Pages to show in place of the origin's errors."
    ),
    comment=whole("Comment", Scalar({**TEXT, "maxLength": 128}, ""), "A description."),
    http_version=whole(
        "HttpVersion",
        Scalar(one_of("http1.1", "http2", "http2and3", "http3"), "http2", str.lower),
        "The newest HTTP that viewers may use.",
    ),
    is_ipv6_enabled=whole("IsIPV6Enabled", _FLAG, "Whether it has IPv6 addresses too."),
    price_class=whole(
        "PriceClass",
        Scalar(one_of("PriceClass_100", "PriceClass_200", "PriceClass_All"), "PriceClass_All"),
        "Which edge locations serve it.",
    ),
    restrictions=whole("Restrictions", _RESTRICTIONS, "Countries to serve, or to refuse."),
    logging_config=whole("Logging", _LOGGING, "Where access logs go. `bucket` is a bucket's host name."),
    web_acl_id=whole(
        "WebACLId",
        _TEXT,
        "The ARN of a WAF web ACL whose scope is `CLOUDFRONT`.",
        holds="aws.wafv2_web_acl",
    ),
)
