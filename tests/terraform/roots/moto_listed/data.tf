resource "aws_glue_catalog_database" "it" {
  name = "shop"
}

resource "aws_glue_crawler" "it" {
  name          = "shop"
  database_name = aws_glue_catalog_database.it.name
  role          = aws_iam_role.it.arn
  s3_target {
    path = "s3://shop-files"
  }
}

resource "aws_glue_workflow" "it" {
  name = "shop"
}

resource "aws_redshift_subnet_group" "it" {
  name       = "shop"
  subnet_ids = local.subnets
}

resource "aws_docdb_subnet_group" "it" {
  name       = "documents"
  subnet_ids = local.subnets
}

resource "aws_docdb_cluster_parameter_group" "it" {
  name_prefix = "documents"
  family      = "docdb5.0"
}

resource "aws_neptune_subnet_group" "it" {
  name       = "graphs"
  subnet_ids = local.subnets
}

resource "aws_memorydb_subnet_group" "it" {
  name       = "shop"
  subnet_ids = local.subnets
}

resource "aws_elasticache_user" "it" {
  user_id              = "shop"
  user_name            = "shop"
  access_string        = "on ~* +@all"
  engine               = "redis"
  no_password_required = true
}

resource "aws_s3_object" "it" {
  bucket  = aws_s3_bucket.it.id
  key     = "note"
  content = "Hello"
}

resource "aws_kms_external_key" "it" {}
