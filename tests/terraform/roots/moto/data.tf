resource "aws_athena_workgroup" "it" {
  name = "reports"
  configuration {
    publish_cloudwatch_metrics_enabled = false
  }
}

resource "aws_athena_database" "it" {
  name   = "reports"
  bucket = aws_s3_bucket.it.bucket
}

resource "aws_athena_named_query" "it" {
  name      = "all"
  workgroup = aws_athena_workgroup.it.id
  database  = aws_athena_database.it.name
  query     = "SELECT 1"
}

resource "aws_kinesis_stream" "it" {
  name        = "clicks"
  shard_count = 1
}

resource "aws_kinesis_firehose_delivery_stream" "it" {
  name        = "clicks"
  destination = "extended_s3"
  extended_s3_configuration {
    role_arn   = aws_iam_role.it.arn
    bucket_arn = aws_s3_bucket.it.arn
  }
}

resource "aws_cloudwatch_log_metric_filter" "it" {
  name           = "errors"
  log_group_name = aws_cloudwatch_log_group.it.name
  pattern        = "ERROR"
  metric_transformation {
    name      = "errors"
    namespace = "shop"
    value     = "1"
  }
}

resource "aws_db_option_group" "it" {
  name                 = "it"
  engine_name          = "mysql"
  major_engine_version = "8.0"
}
