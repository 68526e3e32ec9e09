from __future__ import annotations

from gitstate_aws.resources.identity.principal_policies import InlinePolicy, OfRole


class RolePolicy(OfRole, InlinePolicy):
    name = "aws.iam_role_policy"
    doc = "An inline policy of a role."
    given = "aws.iam_role"
    example = """\
worker_sends_orders:
  type: aws.iam_role_policy
  key: {role: "${{ resources.worker.name }}", name: send-orders}
  properties:
    policy:
      Version: 2012-10-17
      Statement:
        - {Effect: Allow, Action: "sqs:SendMessage", Resource: "arn:aws:sqs:*:*:shop-orders"}
"""
    notes = """\
It lives beside the role's `inline_policies` as `aws.iam_role_policy_attachment` does beside `managed_policy_arns`. One
name can't be in both places, except with an equal document while it moves between two projects.
"""

    item_of = ("role", "inline_policies", "name")
