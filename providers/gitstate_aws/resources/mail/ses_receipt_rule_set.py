from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import Live, Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Parts, Read, arn, keyed, paths


class ReceiptRuleSet(DeclaredType):
    name = "aws.ses_receipt_rule_set"
    doc = "A list of rules for incoming email. It does nothing until it is the active one."
    example = """\
inbound:
  type: aws.ses_receipt_rule_set
  key: {name: shop}
"""
    notes = "It has no mark, so only the record of runs shows that it is ours, and one that exists needs `adopt`."
    key = {"name": keyed("RuleSetName", "The name.", read="Metadata.Name", pattern=r"^[\w.-]{1,64}$")}
    outputs = {"arn": arn("ses:receipt-rule-set/{name}")}
    permissions = Permissions(read=("ses:DescribeActiveReceiptRuleSet",))

    service = "ses"
    finds = Read("DescribeReceiptRuleSet")
    scans = Read("ListReceiptRuleSets", "RuleSets[].{Metadata: @}")
    creates = Create("CreateReceiptRuleSet", taken="AlreadyExists")
    deletes = Call("DeleteReceiptRuleSet")
    data = [Parts("rules", "Rules[].Name", "the rule {item}")]
    terraform = InTerraform(key={"name": "rule_set_name"})
    absent = ("RuleSetDoesNotExist",)

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        is_active = paths.get(self.api.read("DescribeActiveReceiptRuleSet"), "Metadata.Name") == live.id
        return [("aws.ses_active_receipt_rule_set", "the active rule set")] if is_active else []
