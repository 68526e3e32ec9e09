resource "aws_api_gateway_rest_api" "it" {
  name = "shop"
}

resource "aws_api_gateway_resource" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  parent_id   = aws_api_gateway_rest_api.it.root_resource_id
  path_part   = "{order}"
}

resource "aws_api_gateway_deployment" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  triggers    = { redeployment = sha1(aws_api_gateway_resource.it.id) }
  lifecycle { create_before_destroy = true }
}

resource "aws_api_gateway_stage" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  deployment_id = aws_api_gateway_deployment.it.id
  stage_name    = "live"
  lifecycle { ignore_changes = [access_log_settings] } # ministack makes up empty ones
}

resource "aws_api_gateway_authorizer" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  name          = "users"
  type          = "COGNITO_USER_POOLS"
  provider_arns = ["arn:aws:cognito-idp:us-east-1:123456789012:userpool/us-east-1_a"]
}

resource "aws_api_gateway_model" "it" {
  rest_api_id  = aws_api_gateway_rest_api.it.id
  name         = "order"
  content_type = "application/json"
  schema       = jsonencode({ type = "object" })
}

resource "aws_api_gateway_request_validator" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  name        = "bodies"
}

resource "aws_api_gateway_api_key" "it" {
  name  = "shop"
  value = "a-key-of-twenty-characters"
}
