resource "aws_api_gateway_rest_api" "it" {
  name = "shop"
}

resource "aws_api_gateway_method" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  resource_id   = aws_api_gateway_rest_api.it.root_resource_id
  http_method   = "GET"
  authorization = "NONE"
}

resource "aws_api_gateway_integration" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  resource_id = aws_api_gateway_rest_api.it.root_resource_id
  http_method = aws_api_gateway_method.it.http_method
  type        = "MOCK"
}

resource "aws_api_gateway_method_response" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  resource_id = aws_api_gateway_rest_api.it.root_resource_id
  http_method = aws_api_gateway_method.it.http_method
  status_code = "200"
}

resource "aws_api_gateway_integration_response" "it" {
  rest_api_id = aws_api_gateway_rest_api.it.id
  resource_id = aws_api_gateway_rest_api.it.root_resource_id
  http_method = aws_api_gateway_integration.it.http_method
  status_code = aws_api_gateway_method_response.it.status_code
}

resource "aws_api_gateway_gateway_response" "it" {
  rest_api_id   = aws_api_gateway_rest_api.it.id
  response_type = "UNAUTHORIZED"
  status_code   = "401"
}
