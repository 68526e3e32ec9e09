from __future__ import annotations

from gitstate_aws.resources.identity.principal_policies import InlinePolicy


class GroupPolicy(InlinePolicy):
    name = "aws.iam_group_policy"
    doc = "An inline policy of a group."
    given = "aws.iam_group"
    example = """\
admins_sends_orders:
  type: aws.iam_group_policy
  key: {group: "${{ resources.admins.name }}", name: send-orders}
  properties:
    policy:
      Version: 2012-10-17
      Statement:
        - {Effect: Allow, Action: "sqs:SendMessage", Resource: "arn:aws:sqs:*:*:shop-orders"}
"""

    principal = "Group"
