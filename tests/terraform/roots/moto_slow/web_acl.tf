resource "aws_wafv2_web_acl" "it" {
  name  = "it"
  scope = "REGIONAL"
  default_action {
    allow {}
  }
  visibility_config {
    cloudwatch_metrics_enabled = false
    metric_name                = "it"
    sampled_requests_enabled   = false
  }
}
