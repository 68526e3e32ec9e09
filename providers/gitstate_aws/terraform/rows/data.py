"""Terraform's database resources that have no type of their own name."""

PROPERTIES = {"aws_db_proxy_default_target_group": ("aws.db_proxy", "connection_pool_config")}
LEFT_OUT = {"aws_elasticsearch_domain": "Declare it as an `aws.opensearch_domain`, which is the same object."}
