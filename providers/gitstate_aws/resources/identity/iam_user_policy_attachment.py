from __future__ import annotations

from gitstate_aws.declared import InTerraform
from gitstate_aws.resources.identity.principal_policies import Attachment


class UserPolicyAttachment(Attachment):
    name = "aws.iam_user_policy_attachment"
    doc = "Attaches a managed policy to a user."
    given = "aws.iam_user aws.iam_policy"
    example = """\
deployer_reads_assets:
  type: aws.iam_user_policy_attachment
  key:
    user: ${{ resources.deployer.name }}
    policy_arn: ${{ resources.read_assets.arn }}
"""

    principal = "User"
    terraform = InTerraform(id="{user}/{policy_arn}")
