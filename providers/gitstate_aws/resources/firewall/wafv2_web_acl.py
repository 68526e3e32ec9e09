from __future__ import annotations

import re

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    Data,
    Nested,
    Parts,
    Put,
    Read,
    Record,
    Scalar,
    Slot,
    member,
    output,
    paths,
)
from gitstate_aws.fields import TEXTS, one_of, present, record
from gitstate_aws.resource import Problems
from gitstate_aws.resources.edge.exactly import EXACTLY
from gitstate_aws.resources.firewall import waf_rules
from gitstate_aws.resources.firewall.waf import DESCRIPTION, WafType

_SHIELDS = re.compile(r"ShieldMitigationRuleGroup_\d{12}_[\da-fA-F-]{36}_.*")

_LIMIT = Scalar(one_of("KB_8", "KB_16", "KB_32", "KB_48", "KB_64"))
_BODY = Record({"default_size_inspection_limit": Slot("DefaultSizeInspectionLimit", _LIMIT, required=True)})
_FRONTS = "cloudfront api_gateway cognito_user_pool app_runner_service verified_access_instance"
_BODIES = Record({name: Slot(name.upper(), _BODY) for name in [*_FRONTS.split(), "application_load_balancer"]})
_FIELDS = Converted(
    record("identifiers", identifiers=TEXTS),
    lambda fields: [{"Identifier": each} for each in fields["identifiers"]],
    lambda fields: {"identifiers": [each["Identifier"] for each in fields]},
)


class WebAcl(waf_rules.WithRules):
    name = "aws.wafv2_web_acl"
    doc = "A firewall for web requests. Its `arn` goes in an association, or in a distribution's `web_acl_id`."
    example = """\
firewall:
  type: aws.wafv2_web_acl
  key: {name: shop, scope: REGIONAL}
  properties:
    default_action: {allow: {}}
    visibility_config: {metric_name: shop, cloudwatch_metrics_enabled: true, sampled_requests_enabled: true}
    rule:
      - name: common
        priority: 1
        override_action: {none: {}}
        statement:
          managed_rule_group_statement:
            vendor_name: AWS
            name: AWSManagedRulesCommonRuleSet
            scope_down_statement:
              not_statement:
                statement:
                  byte_match_statement:
                    field_to_match: {uri_path: {}}
                    positional_constraint: STARTS_WITH
                    search_string: /uploads/
                    text_transformation: [{priority: 0, type: NONE}]
        visibility_config: {metric_name: common, cloudwatch_metrics_enabled: true, sampled_requests_enabled: true}
"""
    notes = """\
A statement has exactly one member. `and_statement` and `or_statement` hold a list of statements in `statement`,
`not_statement` holds one, and so does a `scope_down_statement`. They nest to any depth. A choice with no settings is an
empty mapping, as in `block: {}`. A rule that names a rule group has `override_action`, and any other has `action`.

Rules are compared whole, so a setting that someone adds to one is drift. The rule that Shield adds for automatic
mitigation is kept and never shown. So are Firewall Manager's rule groups.

A rule may hold a shared secret: a header that it inserts, or text that it looks for anywhere but in the path, the
method and common headers such as `host`. Plans hide such text unless a commit declared it, and `discover` then leaves
`rule` out.
"""
    properties = {
        "default_action": member(
            "DefaultAction",
            "What happens to a request that no rule decides.",
            required=True,
            guarded=waf_rules.passwords,
            **EXACTLY,
        ),
        **waf_rules.PROPERTIES,
        "description": DESCRIPTION,
        "captcha_config": member("CaptchaConfig", "For how many seconds a solved CAPTCHA counts.", default=None),
        "challenge_config": member("ChallengeConfig", "The same for a silent challenge.", default=None),
        "token_domains": member("TokenDomains", "Further domains whose tokens it accepts.", default=[]),
        "association_config": member(
            "AssociationConfig",
            "How much of a request's body it inspects.",
            shape=Record({"request_body": Slot("RequestBody", _BODIES)}),
            default=None,
        ),
        "data_protection_config": member(
            "DataProtectionConfig", "Fields to mask or hash in logs and samples.", default=None, **EXACTLY
        ),
    }
    nested = waf_rules.NESTED | {
        "ExcludedRules": Nested(name="excluded_rule"),
        "AddressFields": Nested(shape=_FIELDS),
        "PhoneNumberFields": Nested(shape=_FIELDS),
        "EnableMachineLearning": Nested(default=True),
        "SensitivityToBlock": Nested(default="LOW"),
        "ClientSideAction.Sensitivity": Nested(default="HIGH"),
    }
    outputs = {
        **WafType.outputs,
        "capacity": output("Capacity", "The capacity units that its rules use.", changes_with=("rule",)),
        "application_integration_url": output(
            "ApplicationIntegrationURL", "For WAF's client SDKs, with some managed rules.", changes_with=("rule",)
        ),
    }
    plain = f"""{waf_rules.WithRules.plain} token_domains data_protection_config
        default_action.block default_action.allow.*.insert_header.name"""

    noun = "WebACL"
    finds = Read("ListWebACLs", "WebACLs")
    details = [Read("GetWebACL")]
    managed_by = "ManagedByFirewallManager && 'Firewall Manager'"
    creates = Create("CreateWebACL", "Summary", taken="WAFDuplicateItemException")
    updates = [Put("UpdateWebACL")]
    deletes = Call("DeleteWebACL")
    data = [
        Data("rules that no commit declared"),
        Parts(
            "its logging configuration",
            Read("GetLoggingConfiguration", "LoggingConfiguration", ResourceArn="{arn}"),
            "a logging configuration",
            id="{arn}/wafv2_web_acl_logging_configuration",
        ),
    ]

    def tidied(self, document: Reply) -> Reply:
        document = super().tidied(document)
        shields = [rule for rule in document.get("Rules", ()) if _SHIELDS.fullmatch(rule["Name"])]
        rules = [rule for rule in document.get("Rules", ()) if rule not in shields]
        return document | {"Rules": rules, "ShieldRules": shields}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        request = super().adjusted(operation, request, facts)
        if operation == "UpdateWebACL":
            unsaid = facts.get("AssociationConfig") or {}  # what config has no words for stays
            for slot in _BODIES.slots.values():
                unsaid = paths.put(unsaid, f"RequestBody.{slot.path}", None)
            if unsaid := present(unsaid):
                request = paths.overlaid({"AssociationConfig": unsaid}, request)
            return request | {"Rules": [*request.get("Rules", ()), *facts.get("ShieldRules", ())]}
        return request

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from super().conflicts(key, properties)
        if isinstance(action := properties.get("default_action"), dict) and len(action) != 1:
            yield "default_action", "give either `allow: {}` or `block: {}`"
        rules = properties.get("rule")
        for rule in rules if isinstance(rules, list) else ():
            if isinstance(rule, dict) and _SHIELDS.fullmatch(str(rule["name"])):
                yield "rule", "leave out Shield's own rule, which is kept as it is"
