resource "aws_cloudfront_cache_policy" "it" {
  name    = "it"
  min_ttl = 1
  parameters_in_cache_key_and_forwarded_to_origin {
    cookies_config {
      cookie_behavior = "none"
    }
    headers_config {
      header_behavior = "none"
    }
    query_strings_config {
      query_string_behavior = "all"
    }
  }
}

resource "aws_cloudfront_function" "it" {
  name    = "it"
  runtime = "cloudfront-js-2.0"
  code    = "function handler(event) { return event.request }"
}

resource "aws_cloudfront_origin_request_policy" "it" {
  name = "it"
  cookies_config {
    cookie_behavior = "none"
  }
  headers_config {
    header_behavior = "none"
  }
  query_strings_config {
    query_string_behavior = "all"
  }
}

resource "aws_cloudfront_response_headers_policy" "it" {
  name = "it"
  security_headers_config {
    content_type_options {
      override = true
    }
  }
  lifecycle {
    ignore_changes = [custom_headers_config, remove_headers_config] # ministack gives empty ones
  }
}

resource "aws_wafv2_web_acl_association" "it" {
  web_acl_arn  = aws_wafv2_web_acl.it.arn
  resource_arn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/front/0123456789abcdef"
}
