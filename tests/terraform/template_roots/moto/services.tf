resource "aws_cloudwatch_event_bus" "it" {
  name = "shop"
}

resource "aws_cloudwatch_event_bus_policy" "it" {
  event_bus_name = aws_cloudwatch_event_bus.it.name
  policy         = jsonencode({ Version = "2012-10-17", Statement = [merge(local.allow, { Sid = "shop", Action = "events:PutEvents" })] })
}

resource "aws_cloudwatch_log_destination" "it" {
  name       = "shop"
  role_arn   = aws_iam_role.it.arn
  target_arn = "arn:aws:kinesis:us-east-1:123456789012:stream/shop"
}

resource "aws_cloudwatch_log_destination_policy" "it" {
  destination_name = aws_cloudwatch_log_destination.it.name
  access_policy    = jsonencode({ Version = "2012-10-17", Statement = [merge(local.allow, { Sid = "shop", Action = "logs:PutSubscriptionFilter" })] })
}

resource "aws_appautoscaling_scheduled_action" "it" {
  name               = "night"
  service_namespace  = "ecs"
  resource_id        = "service/shop/web"
  scalable_dimension = "ecs:service:DesiredCount"
  schedule           = "cron(0 22 * * ? *)"
  scalable_target_action {
    min_capacity = 1
    max_capacity = 2
  }
}

resource "aws_glue_security_configuration" "it" {
  name = "shop"
  encryption_configuration {
    cloudwatch_encryption {
      cloudwatch_encryption_mode = "DISABLED"
    }
    job_bookmarks_encryption {
      job_bookmarks_encryption_mode = "DISABLED"
    }
    s3_encryption {
      s3_encryption_mode = "SSE-S3"
    }
  }
}

resource "aws_guardduty_detector" "it" {
  enable = true
}

resource "aws_guardduty_detector_feature" "it" {
  detector_id = aws_guardduty_detector.it.id
  name        = "S3_DATA_EVENTS"
  status      = "ENABLED"
}

resource "aws_quicksight_group" "it" {
  group_name = "staff"
}

resource "aws_s3_bucket" "locked" {
  bucket              = "shop-locked"
  object_lock_enabled = true
}

resource "aws_s3_bucket_object_lock_configuration" "it" {
  bucket = aws_s3_bucket.locked.id
  rule {
    default_retention {
      mode = "GOVERNANCE"
      days = 1
    }
  }
}

resource "aws_s3vectors_vector_bucket" "it" {
  vector_bucket_name = "shop"
}

resource "aws_s3vectors_vector_bucket_policy" "it" {
  vector_bucket_arn = aws_s3vectors_vector_bucket.it.vector_bucket_arn
  policy            = jsonencode({ Version = "2012-10-17", Statement = [merge(local.allow, { Sid = "shop", Action = "s3vectors:GetVectors" })] })
}

resource "aws_ses_configuration_set" "it" {
  name = "shop"
}

resource "aws_ses_domain_identity" "it" {
  domain = "example.com"
}

resource "aws_ses_domain_identity_verification" "it" {
  domain = aws_ses_domain_identity.it.domain
}
