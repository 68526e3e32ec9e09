resource "aws_cloudfront_origin_access_control" "it" {
  name                              = "it"
  origin_access_control_origin_type = "s3"
  signing_behavior                  = "always"
  signing_protocol                  = "sigv4"
}

resource "aws_cloudfront_origin_access_identity" "it" {
  comment = "it"
}

resource "aws_route53_health_check" "it" {
  type              = "HTTPS"
  fqdn              = "shop.example"
  port              = 443
  request_interval  = 30
  failure_threshold = 3
  tags              = { Name = "it" }
}

resource "aws_route53_zone" "it" {
  name = "shop.example"
}

resource "aws_route53_key_signing_key" "it" {
  name                       = "first"
  hosted_zone_id             = aws_route53_zone.it.id
  key_management_service_arn = "arn:aws:kms:us-east-1:123456789012:key/dnssec"
}

resource "aws_route53_hosted_zone_dnssec" "it" {
  hosted_zone_id = aws_route53_key_signing_key.it.hosted_zone_id
}

resource "aws_shield_protection" "it" {
  name         = "zone"
  resource_arn = aws_route53_zone.it.arn
}

resource "aws_shield_protection_health_check_association" "it" {
  shield_protection_id = aws_shield_protection.it.id
  health_check_arn     = aws_route53_health_check.it.arn
}
