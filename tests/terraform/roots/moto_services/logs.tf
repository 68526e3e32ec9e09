resource "aws_cloudwatch_dashboard" "it" {
  dashboard_name = "shop"
  dashboard_body = jsonencode({ widgets = [] })
}

resource "aws_cloudwatch_query_definition" "it" {
  name         = "shop/errors"
  query_string = "fields @message"
}

resource "aws_route53_zone" "it" {
  name = "shop.example"
}

resource "aws_route53_query_log" "it" {
  zone_id                  = aws_route53_zone.it.zone_id
  cloudwatch_log_group_arn = "${aws_cloudwatch_log_group.it.arn}:*"
}

resource "aws_route53_resolver_query_log_config" "it" {
  name            = "it"
  destination_arn = aws_s3_bucket.it.arn
}

resource "aws_route53_resolver_query_log_config_association" "it" {
  resolver_query_log_config_id = aws_route53_resolver_query_log_config.it.id
  resource_id                  = aws_vpc.main.id
}
