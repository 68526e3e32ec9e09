from __future__ import annotations

from gitstate_aws.resources.identity import item_marks
from gitstate_aws.resources.identity.principal_policies import Attachment, OfRole


class RolePolicyAttachment(OfRole, Attachment):
    name = "aws.iam_role_policy_attachment"
    doc = "Attaches a managed policy to a role."
    given = "aws.iam_role aws.iam_policy"
    example = """\
worker_reads_assets:
  type: aws.iam_role_policy_attachment
  key:
    role: ${{ resources.worker.name }}
    policy_arn: ${{ resources.read_assets.arn }}
"""
    notes = f"""\
The role may be another module's, another project's or nobody's. Its `managed_policy_arns` leaves this policy alone, and
the policy can move between that list and this type in one commit, without being detached.

{item_marks.NOTES.format("role")}
To move a policy out of another project's list, first `adopt` it here, and then take it out there. To move it into that
list, add it there, and remove it here with `keep`. `discover` writes this type only for a role that config already
declares without `managed_policy_arns`.
"""

    item_of = ("role", "managed_policy_arns", "policy_arn")
