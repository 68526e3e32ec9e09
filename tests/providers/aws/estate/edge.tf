resource "aws_route53_zone" "public" {
  name = "shop.example"
}

resource "aws_route53_zone" "private" {
  name = "shop.example"
  vpc {
    vpc_id = aws_vpc.main.id
  }
}

resource "aws_route53_record" "names" {
  for_each = { relative = "www", apex = "", wildcard = "*.shop.example" }
  zone_id  = aws_route53_zone.public.zone_id
  name     = each.value
  type     = "A"
  ttl      = 60
  records  = ["192.0.2.1"]
}

resource "aws_route53_record" "blue" {
  zone_id        = aws_route53_zone.private.zone_id
  name           = "api.shop.example"
  type           = "CNAME"
  set_identifier = "blue"
  ttl            = 60
  records        = [aws_lb.front.dns_name]
  weighted_routing_policy {
    weight = 10
  }
}

resource "aws_acm_certificate" "site" {
  domain_name       = "shop.example"
  validation_method = "DNS"
  tags              = { Name = "shop" }
}

resource "aws_route53_record" "proof" {
  for_each = { for option in aws_acm_certificate.site.domain_validation_options : option.domain_name => option }
  zone_id  = aws_route53_zone.public.zone_id
  name     = each.value.resource_record_name
  type     = each.value.resource_record_type
  ttl      = 60
  records  = [each.value.resource_record_value]
}

resource "aws_acm_certificate_validation" "site" {
  certificate_arn         = aws_acm_certificate.site.arn
  validation_record_fqdns = [for record in aws_route53_record.proof : record.fqdn]
}

resource "aws_cloudfront_origin_access_control" "site" {
  name                              = "shop-site"
  origin_access_control_origin_type = "s3"
  signing_behavior                  = "always"
  signing_protocol                  = "sigv4"
}

resource "aws_cloudfront_distribution" "site" {
  enabled             = true
  wait_for_deployment = false
  tags                = { Name = "shop" }
  origin {
    origin_id                = "site"
    domain_name              = aws_s3_bucket.site.bucket_regional_domain_name
    origin_access_control_id = aws_cloudfront_origin_access_control.site.id
  }
  default_cache_behavior {
    target_origin_id       = "site"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    viewer_protocol_policy = "redirect-to-https"
    cache_policy_id        = "658327ea-f89d-4fab-a63d-7e88639e58f6"
  }
  restrictions {
    geo_restriction {
      restriction_type = "none"
    }
  }
  viewer_certificate {
    cloudfront_default_certificate = true
  }
}
