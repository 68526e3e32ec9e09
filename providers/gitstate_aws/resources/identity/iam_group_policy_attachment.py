from __future__ import annotations

from gitstate_aws.declared import InTerraform
from gitstate_aws.resources.identity.principal_policies import Attachment


class GroupPolicyAttachment(Attachment):
    name = "aws.iam_group_policy_attachment"
    doc = "Attaches a managed policy to a group."
    given = "aws.iam_group aws.iam_policy"
    example = """\
admins_reads_assets:
  type: aws.iam_group_policy_attachment
  key:
    group: ${{ resources.admins.name }}
    policy_arn: ${{ resources.read_assets.arn }}
"""

    principal = "Group"
    terraform = InTerraform(id="{group}-{policy_arn}")
