resource "aws_cognito_user_pool" "it" {
  name = "shop"
}

resource "aws_cognito_user_pool_client" "it" {
  name            = "web"
  user_pool_id    = aws_cognito_user_pool.it.id
  generate_secret = true
}

resource "aws_cognito_user_pool_domain" "it" {
  domain       = "shop"
  user_pool_id = aws_cognito_user_pool.it.id
}

resource "aws_cognito_user_group" "it" {
  name         = "staff"
  user_pool_id = aws_cognito_user_pool.it.id
}
