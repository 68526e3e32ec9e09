"""What moto lacks of WAF and Shield."""

from tests.support.aws.conduct import Answer, edit, stand_in

_NOUNS = ("WebACL", "RuleGroup", "IPSet", "RegexPatternSet")
_OPTIONAL = (
    *("Description", "Rules", "CustomResponseBodies", "CaptchaConfig", "ChallengeConfig"),
    *("TokenDomains", "AssociationConfig", "DataProtectionConfig"),
)


@edit(*(f"wafv2:{verb}{noun}" for verb in ("Create", "Update") for noun in _NOUNS))
def the_last_write_is_remembered(params, reply, view):
    view.memory["waf", params.get("Id") or reply["Summary"]["Id"]] = params


@edit(*(f"wafv2:Get{noun}" for noun in _NOUNS))
def an_update_resets_what_it_is_not_given(params, reply, view):
    """moto keeps all that, and has no data protection."""
    item = next(reply[noun] for noun in _NOUNS if noun in reply)
    if sent := view.memory.get(("waf", item["Id"])):
        for name in _OPTIONAL:
            if not sent.get(name):
                item.pop(name, None)
            elif name == "DataProtectionConfig":
                item[name] = sent[name]


@stand_in("wafv2:ListResourcesForWebACL")
def only_load_balancers_are_listed(params, view):
    balancers = view.client("elbv2").describe_load_balancers()["LoadBalancers"]
    arns = [each["LoadBalancerArn"] for each in balancers if params["ResourceType"] == "APPLICATION_LOAD_BALANCER"]
    acls = {arn: view.client("wafv2").get_web_acl_for_resource(ResourceArn=arn).get("WebACL", {}) for arn in arns}
    return {"ResourceArns": [arn for arn, acl in acls.items() if acl.get("ARN") == params["WebACLArn"]]}


@stand_in("wafv2:GetPermissionPolicy")
def no_group_is_shared(params, view):
    raise Answer("WAFNonexistentItemException", "The rule group has no policy.")


def _checks(view):
    return view.memory.setdefault("shield's health checks", {})


@stand_in("shield:AssociateHealthCheck")
def a_protection_has_one_health_check(params, view):
    if params["ProtectionId"] in _checks(view):
        raise Answer("LimitsExceededException", "The protection has a health check.")
    _checks(view)[params["ProtectionId"]] = params["HealthCheckArn"].rpartition("/")[2]
    return {}


@stand_in("shield:DisassociateHealthCheck")
def a_health_check_is_taken_off(params, view):
    if not _checks(view).pop(params["ProtectionId"], None):
        raise Answer("ResourceNotFoundException", "The protection has no such health check.")
    return {}


@edit("shield:DescribeProtection")
def a_protection_shows_its_health_checks_id(params, reply, view):
    if check := _checks(view).get(reply["Protection"]["Id"]):
        reply["Protection"]["HealthCheckIds"] = [check]
