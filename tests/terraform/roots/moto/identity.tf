resource "aws_iam_account_alias" "it" {
  account_alias = "shop"
}

resource "aws_iam_account_password_policy" "it" {
  minimum_password_length = 14
}

resource "aws_iam_group" "it" {
  name = "staff"
}

resource "aws_iam_group_policy" "it" {
  name   = "read"
  group  = aws_iam_group.it.name
  policy = local.policy
}

resource "aws_iam_policy" "it" {
  name   = "read"
  policy = local.policy
}

resource "aws_iam_group_policy_attachment" "it" {
  group      = aws_iam_group.it.name
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_iam_user" "it" {
  name = "ann"
  path = "/people/"
}

resource "aws_iam_user_policy" "it" {
  name   = "read"
  user   = aws_iam_user.it.name
  policy = local.policy
}

resource "aws_iam_user_policy_attachment" "it" {
  user       = aws_iam_user.it.name
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_iam_user_group_membership" "it" {
  user   = aws_iam_user.it.name
  groups = [aws_iam_group.it.name]
}

resource "aws_iam_openid_connect_provider" "it" {
  url             = "https://login.shop.example/ci"
  client_id_list  = ["sts.amazonaws.com"]
  thumbprint_list = ["0123456789012345678901234567890123456789"]
}

resource "aws_iam_saml_provider" "it" {
  name                   = "staff"
  saml_metadata_document = format("<EntityDescriptor>%1000s</EntityDescriptor>", "")
}

resource "aws_iam_service_linked_role" "it" {
  aws_service_name = "autoscaling.amazonaws.com"
  custom_suffix    = "shop"
}
