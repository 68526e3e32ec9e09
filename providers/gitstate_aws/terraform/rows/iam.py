"""IAM's Terraform types that have no type of their own here."""

PROPERTIES = {"aws_iam_user_group_membership": ("aws.iam_user", "groups")}

LEFT_OUT = {
    "aws_iam_access_key": "IAM shows its secret only once, so without a state no later run could pass it on. Have the "
    "program assume a role through an `aws.iam_openid_connect_provider`, or make the key with `aws iam "
    "create-access-key`. An `aws.iam_user` that has one is deleted only with `deletion: force`.",
    "aws_iam_policy_attachment": "Its name exists only in a state, and it takes the policy off every role, user and "
    "group that it doesn't list, whoever attached it. Write an `aws.iam_role_policy_attachment`, "
    "`aws.iam_user_policy_attachment` or `aws.iam_group_policy_attachment` for each.",
}
