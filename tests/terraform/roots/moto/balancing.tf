resource "aws_acm_certificate" "shop" {
  domain_name       = "shop.example"
  validation_method = "DNS"
  tags              = { Name = "shop" }
}

resource "aws_acm_certificate" "blog" {
  domain_name       = "blog.example"
  validation_method = "DNS"
  tags              = { Name = "blog" }
}

resource "aws_lb" "it" {
  name     = "front"
  internal = true
  subnets  = local.subnets
}

resource "aws_lb_listener" "it" {
  load_balancer_arn = aws_lb.it.arn
  port              = 443
  protocol          = "HTTPS"
  certificate_arn   = aws_acm_certificate.shop.arn
  default_action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}

resource "aws_lb_listener_certificate" "it" {
  listener_arn    = aws_lb_listener.it.arn
  certificate_arn = aws_acm_certificate.blog.arn
}
