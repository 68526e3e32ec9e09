resource "aws_iam_policy" "it" {
  name   = "shop"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
}

resource "aws_iam_user" "it" {
  name = "ada"
}

resource "aws_iam_group" "it" {
  name = "staff"
}

resource "aws_iam_policy_attachment" "it" {
  name       = "all"
  policy_arn = aws_iam_policy.it.arn
  roles      = [aws_iam_role.it.name]
  users      = [aws_iam_user.it.name]
}

resource "aws_iam_group_membership" "it" {
  name  = "all"
  group = aws_iam_group.it.name
  users = [aws_iam_user.it.name]
}

resource "aws_iam_role_policies_exclusive" "it" {
  role_name    = aws_iam_role.it.name
  policy_names = []
}

resource "aws_cognito_user_pool" "it" {
  name = "shop"
}

resource "aws_cognito_identity_provider" "it" {
  user_pool_id     = aws_cognito_user_pool.it.id
  provider_name    = "Google"
  provider_type    = "Google"
  provider_details = { client_id = "a", client_secret = "b", authorize_scopes = "email" }
}
