resource "aws_wafv2_ip_set" "it" {
  name               = "it"
  scope              = "REGIONAL"
  ip_address_version = "IPV4"
  addresses          = ["192.0.2.0/24"]
}

resource "aws_wafv2_regex_pattern_set" "it" {
  name  = "it"
  scope = "REGIONAL"
  regular_expression {
    regex_string = "^/admin"
  }
}

resource "aws_wafv2_rule_group" "it" {
  name     = "it"
  scope    = "REGIONAL"
  capacity = 10
  visibility_config {
    cloudwatch_metrics_enabled = false
    metric_name                = "it"
    sampled_requests_enabled   = false
  }
}

resource "aws_wafv2_web_acl_logging_configuration" "it" {
  resource_arn            = aws_wafv2_web_acl.it.arn
  log_destination_configs = [aws_cloudwatch_log_group.it.arn]
}
