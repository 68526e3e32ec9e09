from __future__ import annotations

from gitstate_aws.resources.identity.principal_policies import InlinePolicy


class UserPolicy(InlinePolicy):
    name = "aws.iam_user_policy"
    doc = "An inline policy of a user."
    given = "aws.iam_user"
    example = """\
deployer_sends_orders:
  type: aws.iam_user_policy
  key: {user: "${{ resources.deployer.name }}", name: send-orders}
  properties:
    policy:
      Version: 2012-10-17
      Statement:
        - {Effect: Allow, Action: "sqs:SendMessage", Resource: "arn:aws:sqs:*:*:shop-orders"}
"""

    principal = "User"
