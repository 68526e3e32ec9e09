resource "aws_cognito_user_pool" "it" {
  name = "shop"
}

resource "aws_cognito_resource_server" "it" {
  user_pool_id = aws_cognito_user_pool.it.id
  identifier   = "https://example.com"
  name         = "shop"
}

resource "aws_efs_file_system" "it" {
  tags = { Name = "shop" }
}

resource "aws_efs_backup_policy" "it" {
  file_system_id = aws_efs_file_system.it.id
  backup_policy {
    status = "ENABLED"
  }
}

resource "aws_s3_bucket_metric" "it" {
  bucket = aws_s3_bucket.it.id
  name   = "all"
}

resource "aws_s3_bucket_analytics_configuration" "it" {
  bucket = aws_s3_bucket.it.id
  name   = "all"
}

resource "aws_ssm_service_setting" "it" {
  setting_id    = "/ssm/parameter-store/high-throughput-enabled"
  setting_value = "true"
}

resource "aws_glue_catalog_database" "it" {
  name = "shop"
}

resource "aws_glue_catalog_table" "it" {
  database_name = aws_glue_catalog_database.it.name
  name          = "orders"
}
