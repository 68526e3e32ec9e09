resource "aws_guardduty_malware_protection_plan" "it" {
  role = aws_iam_role.it.arn
  protected_resource {
    s3_bucket {
      bucket_name = aws_s3_bucket.it.id
    }
  }
}

resource "aws_guardduty_detector" "it" {
  enable = true
}

resource "aws_athena_database" "it" {
  name   = "logs"
  bucket = aws_s3_bucket.it.bucket
}
