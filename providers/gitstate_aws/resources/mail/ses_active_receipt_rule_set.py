from __future__ import annotations

from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nothing, Patch, Read, member


class ActiveReceiptRuleSet(DeclaredType):
    name = "aws.ses_active_receipt_rule_set"
    doc = "Says which rule set handles incoming email. A region has one, so it has no key."
    given = "aws.ses_receipt_rule_set"
    example = """\
active:
  type: aws.ses_active_receipt_rule_set
  properties: {rule_set_name: "${{ resources.inbound.name }}"}
"""
    notes = """\
It has no mark, so only the record of runs shows that it is ours, and it needs `adopt` where some set is active already.
After a delete, SES receives no email in the region.
"""
    key = {}
    properties = {
        "rule_set_name": member(
            "RuleSetName", "The rule set.", read="Name", required=True, holds="aws.ses_receipt_rule_set"
        )
    }

    service = "ses"
    id = "the active rule set"
    finds = Read("DescribeActiveReceiptRuleSet", "Metadata.Name && Metadata")
    creates = Create("SetActiveReceiptRuleSet")  # it takes the place of any other
    updates = [Patch("SetActiveReceiptRuleSet")]
    deletes = Call("SetActiveReceiptRuleSet")
    data = [Nothing()]
    terraform = InTerraform(id="{Name}")
