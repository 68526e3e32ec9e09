"""What is particular to WAF and Shield."""

import pytest

from gitstate_aws.resources.firewall.wafv2_web_acl import WebAcl
from tests.providers.aws.scenario import assert_settled, header, named, ref, tagged

pytestmark = pytest.mark.slow

SEEN = {"metric_name": "shop", "cloudwatch_metrics_enabled": True, "sampled_requests_enabled": False}
API_SEEN = {"MetricName": "shop", "CloudWatchMetricsEnabled": True, "SampledRequestsEnabled": False}
ABROAD = {"geo_match_statement": {"country_codes": ["NZ"]}}
SHIELDS = "ShieldMitigationRuleGroup_123456789012_5d0f6a2e-1b7c-4c39-8a55-0e4f3b6d9c21_a1"


def waf(kind, name="shop", scope="REGIONAL", **properties):
    return {"type": f"aws.wafv2_{kind}", "key": {"name": name, "scope": scope}, "properties": properties}


def rule(statement, name="first", priority=1):
    rest = {"action": {"block": {}}, "visibility_config": SEEN}
    return {"name": name, "priority": priority, "statement": statement, **rest}


def acl(*rules, **more):
    return waf("web_acl", **{"default_action": {"allow": {}}, "visibility_config": SEEN, "rule": list(rules)} | more)


def looks_for(text, **field):
    match = {"positional_constraint": "EXACTLY", "text_transformation": [{"priority": 0, "type": "NONE"}]}
    return {"byte_match_statement": {"search_string": text, "field_to_match": field, **match}}


def unless(statement):
    return {"not_statement": {"statement": statement}}


def read_acl(aws):
    client = aws.client("wafv2", layer=True)
    (summary,) = client.list_web_acls(Scope="REGIONAL")["WebACLs"]
    return client.get_web_acl(Name="shop", Scope="REGIONAL", Id=summary["Id"])


def add_rule(aws, name, statement=None):
    reply = read_acl(aws)
    kept = {name: reply["WebACL"][name] for name in ("Name", "Id", "DefaultAction", "VisibilityConfig")}
    statement = statement or {"GeoMatchStatement": {"CountryCodes": ["AQ"]}}
    added = {"Name": name, "Priority": 99, "Statement": statement, "Action": {"Count": {}}}
    rules = [*reply["WebACL"].get("Rules", ()), added | {"VisibilityConfig": API_SEEN}]
    aws.client("wafv2", layer=True).update_web_acl(Scope="REGIONAL", LockToken=reply["LockToken"], Rules=rules, **kept)


def refusal_of(result):
    (refusal,) = result.document["diagnostics"]
    return refusal["message"]


def test_shields_rule_is_kept_and_anothers_is_data(aws, project):
    project.apply({"it": acl(rule(ABROAD))})
    add_rule(aws, SHIELDS)
    assert_settled(aws, project)
    project.apply({"it": acl(rule(unless(ABROAD), "second"))})
    assert [each["Name"] for each in read_acl(aws)["WebACL"]["Rules"]] == ["second", SHIELDS]
    add_rule(aws, "by-hand")
    assert refusal_of(project.apply({}, status=1)).endswith("holds the rule by-hand.")


def test_a_secret_in_anothers_rule_is_not_shown(aws, project):
    project.apply({"it": acl(rule(looks_for("/admin", uri_path={})))})
    field = {"FieldToMatch": {"SingleHeader": {"Name": "x-origin"}}, "PositionalConstraint": "EXACTLY"}
    plain = {"TextTransformations": [{"Priority": 0, "Type": "NONE"}]}
    add_rule(aws, "origin", {"ByteMatchStatement": {"SearchString": b"open-sesame", **field, **plain}})
    planned = project.plan(status=None)
    assert planned.changes == ["update it"]
    assert "open-sesame" not in planned.stdout


def test_a_set_is_held_by_its_rule_and_not_by_a_namesake(aws, project):
    uses = unless({"ip_set_reference_statement": {"arn": ref("office.arn")}})
    others = {"office": waf("ip_set", ip_address_version="IPV4"), "logs": named("cloudwatch_log_group", "first")}
    project.apply({"it": acl(rule(uses)), **others})
    arn = aws.client("wafv2").list_ip_sets(Scope="REGIONAL")["IPSets"][0]["ARN"]
    spelled_out = acl(rule(unless({"ip_set_reference_statement": {"arn": arn}})))
    assert "(`rule`) uses it" in refusal_of(project.apply({"it": spelled_out}, status=1))
    aws.clear()
    project.apply({"it": acl(rule(ABROAD))})
    assert aws.writes.index("UpdateWebACL") < aws.writes.index("DeleteIPSet")


def test_addresses_that_another_tool_added_are_data(aws, project):
    project.apply({"it": waf("ip_set", ip_address_version="IPV4", addresses=["192.0.2.7/24"])})
    project.commit({})
    assert project.plan(status=None).changes == ["delete it"]
    client = aws.client("wafv2")
    (item,) = client.list_ip_sets(Scope="REGIONAL")["IPSets"]
    target = {name: item[name] for name in ("Name", "Id", "LockToken")}
    client.update_ip_set(Scope="REGIONAL", Addresses=["192.0.2.0/24", "198.51.100.9/32"], **target)
    assert refusal_of(project.reconcile(status=1)).endswith("holds 1 address range that no commit declared.")


def test_cloudfronts_scope_is_refused_in_another_region_and_the_fix_applies(aws, project):
    resources = {"it": waf("ip_set", scope="CLOUDFRONT", ip_address_version="IPV4")}
    refused = project.apply(resources, header=header("region: eu-west-1"), status=1)
    assert ("us-east-1" in refusal_of(refused), aws.writes) == (True, [])
    assert project.apply(resources).changes == ["create it"]


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ({"geo_statement": {}}, "has `geo_statement`, which is not one of"),
        ({"geo_match_statement": {"country_codes": "NZ"}}, "country_codes` must be a list"),
        ({"ip_set_reference_statement": {}}, "needs `arn`"),
        (ABROAD | {"label_match_statement": {"scope": "LABEL", "key": "a"}}, "must have exactly one member"),
        (looks_for(1.10, uri_path={}), "must be text, so quote it"),
        ({"label_match_statement": {"scope": "label", "key": "a"}}, "must be one of LABEL, NAMESPACE"),
    ],
)
def test_a_deep_statement_is_checked_beside_a_reference(project, statement, fault):
    both = {"or_statement": {"statement": [{"ip_set_reference_statement": {"arn": ref("office.arn")}}, statement]}}
    project.commit({"it": acl(rule(unless(both))), "office": waf("ip_set", ip_address_version="IPV4")})
    result = project.run("validate", status=1)
    assert fault in " ".join((result.stdout + result.stderr).split())


def test_anothers_web_acl_is_not_taken_off_a_resource(ministack, project):
    target = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/front/50dc6c495c0c9188"
    client = ministack.client("wafv2")
    made = client.create_web_acl(
        Name="theirs", Scope="REGIONAL", DefaultAction={"Block": {}}, VisibilityConfig=API_SEEN
    )
    client.associate_web_acl(WebACLArn=made["Summary"]["ARN"], ResourceArn=target)
    link = {"type": "aws.wafv2_web_acl_association", "key": {"resource_arn": target}}
    result = project.apply({"acl": acl(), "it": link | {"properties": {"web_acl_arn": ref("acl.arn")}}}, status=1)
    assert ([each["code"] for each in result.document["diagnostics"]], ministack.writes) == (["conflict"], [])


def test_discover_leaves_firewall_managers_protections(aws, project):
    for number, name in enumerate(["by-hand", "FMManagedShieldProtection05752bec"]):
        aws.client("shield").create_protection(Name=name, ResourceArn=f"arn:aws:route53:::hostedzone/Z{number}")
    project.commit({})
    found = project.run("discover", "--type=aws.shield_protection", "--format=json").document["resources"]
    assert [each["properties"]["name"] for each in found.values()] == ["by-hand"]


def test_a_protections_health_check_is_swapped_and_goes_with_it(aws, project):
    def watched_by(check):
        key = {"shield_protection_id": ref("shielded.id"), "health_check_arn": ref(f"{check}.arn")}
        protection = {"key": {"resource_arn": ref("dns.arn")}, "properties": {"name": "dns"}}
        return {
            "dns": named("route53_zone", "shop.example"),
            "shielded": {"type": "aws.shield_protection", **protection},
            **{name: tagged("route53_health_check", name, type="HTTPS", fqdn="shop.example") for name in "ab"},
            "it": {"type": "aws.shield_protection_health_check_association", "key": key},
        }

    project.apply(watched_by("a"))
    aws.clear()
    project.apply(watched_by("b"))
    assert aws.writes == ["DisassociateHealthCheck", "AssociateHealthCheck"]
    project.commit({})
    assert len(project.reconcile("--allow-mass-delete").changes) == 5


@pytest.mark.parametrize("declared", [{}, {"API_GATEWAY": {"DefaultSizeInspectionLimit": "KB_64"}}])
def test_an_edit_to_the_association_config_keeps_what_config_cannot_say(declared):
    limit, injection = {"DefaultSizeInspectionLimit": "KB_32"}, {"ChallengeJavascriptSdkInjection": {"CLOUDFRONT": {}}}
    live = {"AssociationConfig": {"RequestBody": {"CLOUDFRONT": limit, "ELB_PROXY": limit}, **injection}}
    request = {"AssociationConfig": {"RequestBody": declared}} if declared else {}
    sent = WebAcl(None).adjusted("UpdateWebACL", request, live)["AssociationConfig"]
    assert sent == {"RequestBody": {"ELB_PROXY": limit, **declared}, **injection}
