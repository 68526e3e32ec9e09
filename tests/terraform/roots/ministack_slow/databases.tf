resource "aws_rds_cluster" "it" {
  cluster_identifier  = "shop"
  engine              = "aurora-postgresql"
  master_username     = "shop"
  master_password     = "not-a-real-one"
  skip_final_snapshot = true
}

resource "aws_rds_cluster_instance" "it" {
  cluster_identifier = aws_rds_cluster.it.id
  identifier         = "shop-1"
  engine             = aws_rds_cluster.it.engine
  instance_class     = "db.t4g.medium"
}

resource "aws_db_proxy" "it" {
  name           = "it"
  engine_family  = "POSTGRESQL"
  role_arn       = aws_iam_role.it.arn
  vpc_subnet_ids = local.subnets
  auth {
    auth_scheme = "SECRETS"
    iam_auth    = "DISABLED"
    secret_arn  = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
  }
}

resource "aws_db_proxy_default_target_group" "it" {
  db_proxy_name = aws_db_proxy.it.name
  connection_pool_config {
    max_connections_percent = 50
  }
}

resource "aws_db_proxy_target" "it" {
  db_proxy_name         = aws_db_proxy.it.name
  target_group_name     = aws_db_proxy_default_target_group.it.name
  db_cluster_identifier = aws_rds_cluster.it.cluster_identifier
}

resource "aws_elasticache_replication_group" "it" {
  replication_group_id       = "shop"
  description                = "Sessions"
  node_type                  = "cache.t4g.micro"
  transit_encryption_enabled = true
  auth_token                 = "not-a-real-one-at-all"
}
