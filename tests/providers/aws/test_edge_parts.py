"""What is particular to CloudFront's policies and functions, health checks and DNSSEC."""

import pytest

from tests.providers.aws.scenario import assert_settled, named, ref, tagged
from tests.providers.aws.test_edge import APP, CACHED, ZONE, distribution, item, put, record

pytestmark = pytest.mark.slow

CHECK = tagged("route53_health_check", "up", type="HTTPS", fqdn="shop.example")
NOTHING = {f"{noun}s_config": {f"{noun}_behavior": "none"} for noun in ("cookie", "header", "query_string")}


def refusal_of(result):
    (refusal,) = result.document["diagnostics"]
    return refusal["message"]


def code(version):
    return f"function handler(event) {{ return event.request; }} // {version}"


def function(version, **more):
    return named("cloudfront_function", "app", runtime="cloudfront-js-2.0", code=code(version), **more)


def published(aws):
    return aws.client("cloudfront").get_function(Name="app", Stage="LIVE")["FunctionCode"].read().decode()


def test_a_function_is_published_unless_told_not_to_and_after_a_failure(ministack, project):
    project.apply({"it": function(1)})
    assert published(ministack) == code(1)
    project.apply({"it": function(2, publish=False)})
    assert published(ministack) == code(1)
    assert_settled(ministack, project)
    project.apply({"it": function(2)})
    assert published(ministack) == code(2)
    ministack.fail("cloudfront:PublishFunction", times=1)
    project.apply({"it": function(3)}, status=1)
    assert project.reconcile().changes == ["update it"]
    assert published(ministack) == code(3)
    assert_settled(ministack, project)


def test_published_code_that_no_commit_declared_is_data(ministack, project):
    cloudfront, config = ministack.client("cloudfront"), {"Comment": "", "Runtime": "cloudfront-js-2.0"}
    made = cloudfront.create_function(Name="app", FunctionConfig=config, FunctionCode=code(1).encode())
    cloudfront.publish_function(Name="app", IfMatch=made["ETag"])
    project.apply({"it": function(2, publish=False) | {"adopt": True, "deletion": "if_empty"}})
    assert "code that no commit declared" in refusal_of(project.apply({}, status=1))


def test_a_header_whose_flags_are_all_off_is_still_a_header(ministack, project):
    def policy(**more):
        headers = {"frame_options": {"frame_option": "DENY", "override": True}, **more}
        return {"it": named("cloudfront_response_headers_policy", "shop", security_headers_config=headers)}

    project.apply(policy())
    for resources in (policy(content_type_options={"override": False}), policy()):
        assert project.apply(resources).changes == ["update it"]
        assert_settled(ministack, project)


def test_a_policy_that_was_created_under_adopt_follows_the_stated_deletion(ministack, project):
    top = "adopt: true\ndeletion: if_empty"
    for comment in ("first", "second"):
        project.apply({"it": named("cloudfront_origin_request_policy", "shop", comment=comment, **NOTHING)}, top)
    assert_settled(ministack, project)
    assert project.apply({}, top).changes == ["delete it"]


def test_a_distribution_uses_them_and_lets_go_before_they_are_deleted(ministack, project):
    parts = {
        "cache": named("cloudfront_cache_policy", "shop", parameters_in_cache_key_and_forwarded_to_origin=NOTHING),
        "request": named("cloudfront_origin_request_policy", "shop", **NOTHING),
        "headers": named(
            "cloudfront_response_headers_policy", "shop", remove_headers_config={"items": [{"header": "Server"}]}
        ),
        "code": function(1),
    }
    behavior = CACHED | {
        "cache_policy_id": ref("cache.id"),
        "origin_request_policy_id": ref("request.id"),
        "response_headers_policy_id": ref("headers.id"),
        "function_association": [{"event_type": "viewer-request", "function_arn": ref("code.arn")}],
    }
    project.apply(parts | {"cdn": distribution("cdn", origin=[APP], default_cache_behavior=behavior)})
    assert_settled(ministack, project)
    managed = {"type": "aws.cloudfront_cache_policy", "key": {"name": "Managed-CachingDisabled"}, "lookup": True}
    behavior = CACHED | {"cache_policy_id": ref("managed.id")}
    project.commit({"managed": managed, "cdn": distribution("cdn", default_cache_behavior=behavior)})
    project.reconcile("--allow-mass-delete")
    assert (ministack.writes[0], len(ministack.writes)) == ("UpdateDistribution", 5)


def test_a_comment_must_leave_room_for_the_mark(ministack, project):
    policy = named("cloudfront_origin_request_policy", "shop", comment="x" * 100, **NOTHING)
    assert "over 128 characters" in refusal_of(project.apply({"it": policy}, status=1))
    assert ministack.writes == []


def test_a_health_check_that_was_never_tagged_is_found_again(aws, project):
    aws.fail("route53:ChangeTagsForResource", times=1)
    project.apply({"it": CHECK}, status=1)
    project.reconcile()
    route53 = aws.client("route53")
    (check,) = route53.list_health_checks()["HealthChecks"]
    found = route53.list_tags_for_resource(ResourceType="healthcheck", ResourceId=check["Id"])["ResourceTagSet"]
    assert {"Key": "Name", "Value": "up"} in found["Tags"]
    assert_settled(aws, project)


def test_a_health_check_that_anothers_record_names_is_not_deleted(aws, project):
    def www(**more):
        return record(
            "www.shop.example", "A", "192.0.2.1", ttl=60, set="one", weighted_routing_policy={"weight": 1}, **more
        )

    project.apply(ZONE | {"it": CHECK, "www": www(health_check_id=ref("it.id"))})
    check = aws.client("route53").list_health_checks()["HealthChecks"][0]["Id"]
    theirs = item("api.shop.example", "A", "192.0.2.2", SetIdentifier="two", Weight=1, HealthCheckId=check)
    put(aws, theirs)
    assert refusal_of(project.apply(ZONE | {"www": www()}, status=1)).endswith("/api.shop.example/A/two.")
    put(aws, theirs, action="DELETE")
    assert project.reconcile().changes == ["update www", "delete it"]


def test_signing_is_ordered_and_guarded(aws, project):
    in_zone = {"hosted_zone_id": ref("zone.id")}
    signing = {"a_signing": {"type": "aws.route53_hosted_zone_dnssec", "key": in_zone}}
    properties = {"key_management_service_arn": "arn:aws:kms:us-east-1:123456789012:key/first"}
    key = {"key": {"type": "aws.route53_key_signing_key", "key": in_zone | {"name": "first"}, "properties": properties}}
    project.apply(ZONE | signing | key)
    assert_settled(aws, project)
    assert "route53_hosted_zone_dnssec" in refusal_of(project.apply(ZONE | signing, "removed: {key: force}", status=1))
    assert "DS record" in refusal_of(project.apply(ZONE | key, status=1))
    project.apply(ZONE, "removed: {key: force, a_signing: force}")
    assert aws.writes == ["DisableHostedZoneDNSSEC", "DeactivateKeySigningKey", "DeleteKeySigningKey"]
