from __future__ import annotations

from gitstate_aws.declared import Call, Create, Data, Nested, Put, Read, Sometimes, member
from gitstate_aws.resources.firewall import waf_rules
from gitstate_aws.resources.firewall.waf import DESCRIPTION

_ONLY_IN_A_WEB_ACL = ("OverrideAction", "ManagedRuleGroupStatement", "RuleGroupReferenceStatement")


class RuleGroup(waf_rules.WithRules):
    name = "aws.wafv2_rule_group"
    doc = "WAF rules that several web ACLs can share. Its `arn` goes in a `rule_group_reference_statement`."
    example = """\
limits:
  type: aws.wafv2_rule_group
  key: {name: limits, scope: REGIONAL}
  properties:
    capacity: 50
    visibility_config: {metric_name: limits, cloudwatch_metrics_enabled: true, sampled_requests_enabled: false}
    rule:
      - name: any-path
        priority: 1
        action: {block: {}}
        statement:
          rate_based_statement: {limit: 2000}
        visibility_config: {metric_name: any-path, cloudwatch_metrics_enabled: true, sampled_requests_enabled: false}
"""
    notes = """\
Rules are written as in an [`aws.wafv2_web_acl`](aws.wafv2_web_acl.md). WAF won't delete a group that a web ACL uses, so
give the group a new name with its new `capacity`.
"""
    properties = {
        "capacity": member("Capacity", "The most capacity units its rules may use.", required=True, immutable=True),
        **waf_rules.PROPERTIES,
        "description": DESCRIPTION,
    }
    nested = waf_rules.NESTED | dict.fromkeys(_ONLY_IN_A_WEB_ACL, Nested(omit=True))

    noun = "RuleGroup"
    finds = Read("ListRuleGroups", "RuleGroups")
    details = [Read("GetRuleGroup")]
    creates = Create("CreateRuleGroup", "Summary", taken="WAFDuplicateItemException")
    updates = [Put("UpdateRuleGroup")]
    deletes = Call("DeleteRuleGroup")
    data = [
        Data("rules that no commit declared"),
        Sometimes("a policy that shares it", Read("GetPermissionPolicy", "Policy", ResourceArn="{arn}")),
    ]
