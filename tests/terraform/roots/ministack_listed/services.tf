resource "aws_appconfig_application" "it" {
  name = "shop"
}

resource "aws_appconfig_environment" "it" {
  name           = "shop"
  application_id = aws_appconfig_application.it.id
}

resource "aws_appconfig_configuration_profile" "it" {
  name           = "shop"
  application_id = aws_appconfig_application.it.id
  location_uri   = "hosted"
}

resource "aws_appconfig_deployment_strategy" "it" {
  name                           = "shop"
  deployment_duration_in_minutes = 1
  growth_factor                  = 100
  replicate_to                   = "NONE"
}

resource "aws_appsync_graphql_api" "it" {
  name                = "shop"
  authentication_type = "AWS_IAM"
}

resource "aws_cognito_identity_pool" "it" {
  identity_pool_name = "shop"
}

resource "aws_placement_group" "it" {
  name     = "shop"
  strategy = "spread"
}

resource "aws_eks_cluster" "it" {
  name     = "shop"
  role_arn = aws_iam_role.it.arn
  vpc_config {
    subnet_ids = local.subnets
  }
}

resource "aws_eks_pod_identity_association" "it" {
  cluster_name    = aws_eks_cluster.it.name
  namespace       = "shop"
  service_account = "web"
  role_arn        = aws_iam_role.it.arn
}

resource "aws_elasticache_user" "it" {
  user_id              = "shop"
  user_name            = "default"
  access_string        = "on ~* +@all"
  engine               = "redis"
  no_password_required = true
}

resource "aws_elasticache_user_group" "it" {
  user_group_id = "shop"
  engine        = "redis"
  user_ids      = [aws_elasticache_user.it.user_id]
}

resource "aws_glue_catalog_database" "it" {
  name = "shop"
}

resource "aws_iot_policy" "it" {
  name   = "shop"
  policy = local.policy
}

resource "aws_resourcegroups_group" "it" {
  name = "shop"
  resource_query {
    query = jsonencode({ ResourceTypeFilters = ["AWS::AllSupported"], TagFilters = [{ Key = "team", Values = ["shop"] }] })
  }
}

resource "aws_s3tables_table_bucket" "it" {
  name = "shop"
}

resource "aws_scheduler_schedule_group" "it" {
  name = "shop"
}

resource "aws_service_discovery_http_namespace" "it" {
  name = "shop"
}

resource "aws_lambda_layer_version" "it" {
  layer_name = "shop"
  s3_bucket  = aws_s3_bucket.it.id
  s3_key     = aws_s3_object.it.key
}

resource "aws_s3_object" "it" {
  bucket         = aws_s3_bucket.it.id
  key            = "layer.zip"
  content_base64 = "UEsFBgAAAAAAAAAAAAAAAAAAAAAAAA=="
}

resource "aws_ecs_capacity_provider" "it" {
  name = "shop"
  auto_scaling_group_provider {
    auto_scaling_group_arn = "arn:aws:autoscaling:us-east-1:123456789012:autoScalingGroup:1:autoScalingGroupName/shop"
  }
}
