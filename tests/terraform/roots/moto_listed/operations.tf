resource "aws_cloudwatch_log_destination" "it" {
  name       = "shop"
  role_arn   = aws_iam_role.it.arn
  target_arn = "arn:aws:kinesis:us-east-1:123456789012:stream/shop"
}

resource "aws_cloudwatch_log_delivery_destination" "it" {
  name = "shop"
  delivery_destination_configuration {
    destination_resource_arn = aws_cloudwatch_log_group.it.arn
  }
}

resource "aws_cloudwatch_event_bus" "it" {
  name = "shop"
}

resource "aws_cloudwatch_event_connection" "it" {
  name               = "shop"
  authorization_type = "API_KEY"
  auth_parameters {
    api_key {
      key   = "X-Key"
      value = "a-secret"
    }
  }
}

resource "aws_cloudwatch_event_api_destination" "it" {
  name                = "shop"
  connection_arn      = aws_cloudwatch_event_connection.it.arn
  http_method         = "POST"
  invocation_endpoint = "https://shop.example"
}

resource "aws_scheduler_schedule_group" "it" {
  name = "shop"
}

resource "aws_sfn_activity" "it" {
  name = "shop"
}

resource "aws_swf_domain" "it" {
  name                                        = "shop"
  workflow_execution_retention_period_in_days = 1
}

resource "aws_config_configuration_aggregator" "it" {
  name = "shop"
  account_aggregation_source {
    account_ids = ["123456789012"]
    regions     = ["us-east-1"]
  }
}

resource "aws_config_aggregate_authorization" "it" {
  account_id            = "210987654321"
  authorized_aws_region = "us-east-1"
}

resource "aws_resourcegroups_group" "it" {
  name = "shop"
  resource_query {
    query = jsonencode({ ResourceTypeFilters = ["AWS::AllSupported"], TagFilters = [{ Key = "team", Values = ["shop"] }] })
  }
}

resource "aws_ssm_document" "it" {
  name          = "shop"
  document_type = "Command"
  content       = jsonencode({ schemaVersion = "2.2", description = "Hello", mainSteps = [{ action = "aws:runShellScript", name = "hello", inputs = { runCommand = ["true"] } }] })
}

resource "aws_ssm_maintenance_window" "it" {
  name     = "shop"
  schedule = "rate(1 day)"
  duration = 2
  cutoff   = 1
}

resource "aws_batch_job_definition" "it" {
  name                 = "shop"
  type                 = "container"
  container_properties = jsonencode({ image = "shop", resourceRequirements = [{ type = "VCPU", value = "1" }, { type = "MEMORY", value = "512" }] })
}

resource "aws_batch_scheduling_policy" "it" {
  name = "shop"
  fair_share_policy {
    compute_reservation = 1
  }
}

resource "aws_lambda_layer_version" "it" {
  layer_name = "shop"
  s3_bucket  = aws_s3_bucket.it.id
  s3_key     = aws_s3_object.it.key
}

resource "aws_sesv2_dedicated_ip_pool" "it" {
  pool_name = "shop"
}
