resource "aws_efs_file_system" "it" {
  tags = { Name = "it" }
}

resource "aws_efs_access_point" "it" {
  file_system_id = aws_efs_file_system.it.id
  tags           = { Name = "it" }
}

resource "aws_efs_mount_target" "it" {
  file_system_id = aws_efs_file_system.it.id
  subnet_id      = aws_subnet.a.id
}

resource "aws_s3_bucket" "site" {
  bucket = "shop-site"
}

resource "aws_s3_object" "it" {
  bucket  = aws_s3_bucket.site.id
  key     = "/site//index.html"
  content = "Hello"
}

resource "aws_backup_vault" "it" {
  name = "it"
}

resource "aws_backup_vault_policy" "it" {
  backup_vault_name = aws_backup_vault.it.name
  policy            = local.policy
}

resource "aws_backup_vault_notifications" "it" {
  backup_vault_name   = aws_backup_vault.it.name
  sns_topic_arn       = "arn:aws:sns:us-east-1:123456789012:backups"
  backup_vault_events = ["BACKUP_JOB_STARTED"]
}

resource "aws_backup_vault_lock_configuration" "it" {
  backup_vault_name  = aws_backup_vault.it.name
  min_retention_days = 7
}

resource "aws_s3_account_public_access_block" "it" {
  block_public_acls = true
}

resource "aws_s3_bucket_inventory" "it" {
  bucket                   = aws_s3_bucket.it.id
  name                     = "daily"
  included_object_versions = "All"
  schedule {
    frequency = "Daily"
  }
  destination {
    bucket {
      format     = "CSV"
      bucket_arn = aws_s3_bucket.it.arn
    }
  }
}

resource "aws_s3_bucket_versioning" "it" {
  bucket = aws_s3_bucket.it.id
  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_replication_configuration" "it" {
  bucket = aws_s3_bucket_versioning.it.bucket
  role   = aws_iam_role.it.arn
  rule {
    id       = "all"
    status   = "Enabled"
    priority = 1
    filter {}
    delete_marker_replication {
      status = "Disabled"
    }
    destination {
      bucket = "arn:aws:s3:::shop-copy"
    }
  }
}
