provider "aws" {
  region                  = "us-east-1"
  s3_use_path_style       = true
  skip_metadata_api_check = true
  default_tags {
    tags = { "gitstate:owner" = "shop/default" }
  }
}

provider "aws" {
  alias                   = "west"
  region                  = "us-west-2"
  skip_metadata_api_check = true
  default_tags {
    tags = { "gitstate:owner" = "shop/default" }
  }
}

resource "aws_sns_topic" "west" {
  provider = aws.west
  name     = "shop-events"
}

module "worker" {
  source   = "./worker"
  for_each = toset(["mail", "pdf.v2"])
  name     = each.key
}

locals {
  trust = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = ["ec2.amazonaws.com", "lambda.amazonaws.com"] }
    }]
  })
  grant = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "${aws_s3_bucket.site.arn}/*" }]
  })
  share = { for service, action in {
    ecr = "BatchGetImage", kms = "*", secretsmanager = "GetSecretValue", sns = "Publish", sqs = "SendMessage"
    } : service => jsonencode({
      Version = "2012-10-17"
      Statement = [{
        Sid       = "Share"
        Effect    = "Allow"
        Action    = "${service}:${action}"
        Principal = { AWS = "arn:aws:iam::123456789012:root" }
        Resource  = "*"
      }]
  }) }
}

resource "aws_iam_role" "app" {
  name               = "shop-app"
  assume_role_policy = local.trust
}

resource "aws_iam_policy" "read" {
  name   = "shop-read"
  path   = "/shop/"
  policy = local.grant
}

resource "aws_iam_role_policy" "site" {
  name   = "site"
  role   = aws_iam_role.app.id
  policy = local.grant
}

resource "aws_iam_role_policy_attachment" "read" {
  role       = aws_iam_role.app.name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_instance_profile" "app" {
  name = "shop-app"
  role = aws_iam_role.app.name
}

resource "aws_kms_key" "data" {
  description = "Orders"
  tags        = { Name = "shop-data" }
}

resource "aws_kms_key_policy" "data" {
  key_id = aws_kms_key.data.id
  policy = local.share.kms
}

resource "aws_kms_alias" "data" {
  name          = "alias/shop-data"
  target_key_id = aws_kms_key.data.key_id
}

resource "aws_secretsmanager_secret" "login" {
  name = "shop/login"
}

resource "aws_secretsmanager_secret_version" "login" {
  secret_id     = aws_secretsmanager_secret.login.id
  secret_string = "hush-login"
}

resource "aws_secretsmanager_secret_policy" "login" {
  secret_arn = aws_secretsmanager_secret.login.arn
  policy     = local.share.secretsmanager
}

resource "aws_ssm_parameter" "signing" {
  name  = "/shop/signing"
  type  = "SecureString"
  value = "hush-signing"
}

resource "aws_cloudwatch_metric_alarm" "backlog" {
  alarm_name          = "shop backlog"
  comparison_operator = "GreaterThanThreshold"
  evaluation_periods  = 2
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  period              = 60
  statistic           = "Sum"
  threshold           = 100
  alarm_actions       = [aws_sns_topic.events.arn]
}
