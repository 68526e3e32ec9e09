resource "aws_s3_object" "code" {
  bucket         = aws_s3_bucket.it.bucket
  key            = "code.zip"
  content_base64 = "UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA==" # an empty archive
}

resource "aws_lambda_function" "it" {
  function_name = "worker"
  role          = aws_iam_role.it.arn
  runtime       = "python3.12"
  handler       = "app.handle"
  s3_bucket     = aws_s3_object.code.bucket
  s3_key        = aws_s3_object.code.key
  publish       = true
}

resource "aws_lambda_alias" "it" {
  name             = "live"
  function_name    = aws_lambda_function.it.arn
  function_version = "1"
}

resource "aws_lambda_function_url" "it" {
  function_name      = aws_lambda_function.it.function_name
  authorization_type = "AWS_IAM"
}

resource "aws_lambda_function_event_invoke_config" "it" {
  function_name                = aws_lambda_function.it.function_name
  qualifier                    = aws_lambda_alias.it.name
  maximum_retry_attempts       = 0
  maximum_event_age_in_seconds = 60
}

resource "aws_lambda_provisioned_concurrency_config" "it" {
  function_name                     = aws_lambda_function.it.function_name
  qualifier                         = aws_lambda_alias.it.name
  provisioned_concurrent_executions = 1
}

resource "aws_scheduler_schedule" "it" {
  name                = "yearly"
  state               = "DISABLED"
  schedule_expression = "rate(365 days)"
  flexible_time_window {
    mode = "OFF"
  }
  target {
    arn      = "arn:aws:sqs:us-east-1:123456789012:jobs"
    role_arn = aws_iam_role.it.arn
  }
}

resource "aws_sfn_state_machine" "it" {
  name       = "orders"
  role_arn   = aws_iam_role.it.arn
  definition = jsonencode({ StartAt = "Done", States = { Done = { Type = "Succeed" } } })
}

resource "aws_cloudformation_stack" "it" {
  name          = "old"
  template_body = jsonencode({ Resources = { Topic = { Type = "AWS::SNS::Topic" } } })
}

resource "aws_cloudwatch_log_resource_policy" "it" {
  policy_name     = "writers"
  policy_document = local.policy
}

resource "aws_cloudwatch_log_stream" "it" {
  name           = "first"
  log_group_name = aws_cloudwatch_log_group.it.name
}

resource "aws_cloudwatch_log_subscription_filter" "it" {
  name            = "all"
  log_group_name  = aws_cloudwatch_log_group.it.name
  filter_pattern  = ""
  destination_arn = "arn:aws:kinesis:us-east-1:123456789012:stream/logs"
  role_arn        = aws_iam_role.it.arn
}
