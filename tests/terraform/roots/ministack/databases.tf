resource "aws_db_parameter_group" "it" {
  name   = "it"
  family = "postgres16"
}

resource "aws_rds_cluster_parameter_group" "it" {
  name   = "it"
  family = "aurora-postgresql16"
}

resource "aws_elasticache_parameter_group" "it" {
  name   = "it"
  family = "redis7"
  lifecycle {
    ignore_changes = [parameter] # ministack lists the defaults as the user's
  }
}

resource "aws_elasticache_subnet_group" "it" {
  name       = "it"
  subnet_ids = local.subnets
}
