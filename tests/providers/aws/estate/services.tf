resource "aws_sns_topic" "events" {
  name = "shop-events"
}

resource "aws_sns_topic_policy" "events" {
  arn    = aws_sns_topic.events.arn
  policy = local.share.sns
}

resource "aws_sns_topic_subscription" "orders" {
  topic_arn = aws_sns_topic.events.arn
  protocol  = "sqs"
  endpoint  = aws_sqs_queue.orders.arn
}

resource "aws_sqs_queue" "orders" {
  name = "shop-orders"
}

resource "aws_sqs_queue" "failed" {
  name = "shop-failed"
}

# Not of the other queue: moto drops a policy when another attribute is set.
resource "aws_sqs_queue_policy" "failed" {
  queue_url = aws_sqs_queue.failed.id
  policy    = local.share.sqs
}

resource "aws_sqs_queue_redrive_policy" "orders" {
  queue_url      = aws_sqs_queue.orders.id
  redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.failed.arn, maxReceiveCount = 3 })
}

resource "aws_cloudwatch_event_rule" "nightly" {
  name                = "shop-nightly"
  schedule_expression = "rate(1 day)"
}

resource "aws_cloudwatch_event_target" "nightly" {
  rule      = aws_cloudwatch_event_rule.nightly.name
  target_id = "orders"
  arn       = aws_sqs_queue.orders.arn
}

resource "aws_ecr_repository" "app" {
  name = "shop/app"
}

resource "aws_ecr_repository_policy" "app" {
  repository = aws_ecr_repository.app.name
  policy     = replace(local.share.ecr, "\"Resource\":\"*\",", "")
}

resource "aws_ecr_lifecycle_policy" "app" {
  repository = aws_ecr_repository.app.name
  policy = jsonencode({
    rules = [{
      rulePriority = 1
      selection    = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 10 }
      action       = { type = "expire" }
    }]
  })
}

resource "aws_ecs_cluster" "main" {
  name = "shop"
}

resource "aws_ecs_cluster_capacity_providers" "main" {
  cluster_name       = aws_ecs_cluster.main.name
  capacity_providers = ["FARGATE"]
}

resource "aws_ecs_task_definition" "app" {
  family                = "shop-app"
  network_mode          = "awsvpc"
  container_definitions = jsonencode([{ name = "app", image = "shop/app:1", memory = 128, essential = true }])
}

resource "aws_ecs_service" "app" {
  name            = "app"
  cluster         = aws_ecs_cluster.main.id
  task_definition = aws_ecs_task_definition.app.arn
  desired_count   = 0
  network_configuration {
    subnets         = aws_subnet.public[*].id
    security_groups = [aws_security_group.tier["web"].id]
  }
}

resource "aws_lambda_function" "checkout" {
  function_name    = "shop-checkout"
  role             = aws_iam_role.app.arn
  runtime          = "python3.12"
  handler          = "app.handle"
  filename         = "app.zip"
  source_code_hash = filebase64sha256("app.zip")
  environment {
    variables = { SALT = "hush-variable" }
  }
}

resource "aws_lambda_permission" "api" {
  function_name = aws_lambda_function.checkout.function_name
  statement_id  = "api"
  action        = "lambda:InvokeFunction"
  principal     = "apigateway.amazonaws.com"
  source_arn    = "${aws_apigatewayv2_api.shop.execution_arn}/*"
}

resource "aws_lambda_event_source_mapping" "orders" {
  function_name    = aws_lambda_function.checkout.arn
  event_source_arn = aws_sqs_queue.orders.arn
}

resource "aws_apigatewayv2_api" "shop" {
  name          = "shop"
  protocol_type = "HTTP"
  tags          = { Name = "shop" }
}

resource "aws_apigatewayv2_integration" "checkout" {
  api_id                 = aws_apigatewayv2_api.shop.id
  integration_type       = "AWS_PROXY"
  integration_uri        = aws_lambda_function.checkout.invoke_arn
  payload_format_version = "2.0"
}

resource "aws_apigatewayv2_authorizer" "customers" {
  api_id           = aws_apigatewayv2_api.shop.id
  name             = "customers"
  authorizer_type  = "JWT"
  identity_sources = ["$request.header.Authorization"]
  jwt_configuration {
    issuer   = "https://login.shop.example"
    audience = ["shop"]
  }
}

resource "aws_apigatewayv2_route" "checkout" {
  api_id             = aws_apigatewayv2_api.shop.id
  route_key          = "POST /checkout"
  target             = "integrations/${aws_apigatewayv2_integration.checkout.id}"
  authorization_type = "JWT"
  authorizer_id      = aws_apigatewayv2_authorizer.customers.id
}

resource "aws_apigatewayv2_stage" "default" {
  api_id      = aws_apigatewayv2_api.shop.id
  name        = "$default"
  auto_deploy = true
}
