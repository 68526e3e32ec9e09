resource "aws_account_alternate_contact" "it" {
  alternate_contact_type = "BILLING"
  name                   = "Ada"
  title                  = "Owner"
  email_address          = "ada@example.com"
  phone_number           = "+15550100"
}

resource "aws_config_configuration_recorder" "it" {
  role_arn = aws_iam_role.it.arn
}

resource "aws_config_delivery_channel" "it" {
  s3_bucket_name = aws_s3_bucket.it.id
  depends_on     = [aws_config_configuration_recorder.it]
}

resource "aws_config_configuration_recorder_status" "it" {
  name       = aws_config_configuration_recorder.it.name
  is_enabled = true
  depends_on = [aws_config_delivery_channel.it]
}

resource "aws_ecr_registry_policy" "it" {
  policy = jsonencode({ Version = "2012-10-17", Statement = [merge(local.allow, { Sid = "shop", Action = "ecr:ReplicateImage" })] })
}

resource "aws_ecr_replication_configuration" "it" {
  replication_configuration {
    rule {
      destination {
        region      = "eu-west-1"
        registry_id = "123456789012"
      }
    }
  }
}

resource "aws_sns_sms_preferences" "it" {
  default_sender_id = "shop"
}
