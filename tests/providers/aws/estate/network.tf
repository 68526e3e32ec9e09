resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "shop" }
}

resource "aws_subnet" "public" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.${count.index}.0/24"
  availability_zone = ["us-east-1a", "us-east-1b"][count.index]
  tags              = { Name = "shop-${count.index}" }
}

resource "aws_internet_gateway" "main" {
  tags = { Name = "shop" }
}

resource "aws_internet_gateway_attachment" "main" {
  internet_gateway_id = aws_internet_gateway.main.id
  vpc_id              = aws_vpc.main.id
}

resource "aws_eip" "public" {
  for_each = toset(["nat", "web"])
  domain   = "vpc"
  tags     = { Name = "shop-${each.key}" }
}

resource "aws_nat_gateway" "main" {
  subnet_id     = aws_subnet.public[0].id
  allocation_id = aws_eip.public["nat"].id
  tags          = { Name = "shop" }
  depends_on    = [aws_internet_gateway_attachment.main]
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.main.id
  tags   = { Name = "shop-public" }
}

resource "aws_route" "out" {
  route_table_id         = aws_route_table.public.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway_attachment.main.internet_gateway_id
}

resource "aws_route_table" "private" {
  vpc_id = aws_vpc.main.id
  tags   = { Name = "shop-private" }
  route {
    cidr_block     = "0.0.0.0/0"
    nat_gateway_id = aws_nat_gateway.main.id
  }
}

resource "aws_route_table_association" "public" {
  subnet_id      = aws_subnet.public[0].id
  route_table_id = aws_route_table.public.id
}

resource "aws_security_group" "tier" {
  for_each = toset(["web", "data"])
  name     = "shop-${each.key}"
  vpc_id   = aws_vpc.main.id
}

resource "aws_security_group_rule" "offices" {
  security_group_id = aws_security_group.tier["data"].id
  type              = "egress"
  protocol          = "-1"
  from_port         = 0
  to_port           = 0
  cidr_blocks       = ["10.9.0.0/16", "10.8.0.0/16"]
}

resource "aws_security_group_rule" "database" {
  security_group_id        = aws_security_group.tier["data"].id
  type                     = "ingress"
  protocol                 = "tcp"
  from_port                = 5432
  to_port                  = 5432
  source_security_group_id = aws_security_group.tier["web"].id
}

resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.tier["web"].id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "0.0.0.0/0"
}

resource "aws_vpc_security_group_egress_rule" "data" {
  security_group_id            = aws_security_group.tier["web"].id
  ip_protocol                  = "-1"
  referenced_security_group_id = aws_security_group.tier["data"].id
}

resource "aws_instance" "web" {
  ami                    = "ami-12c6146b"
  instance_type          = "t3.micro"
  subnet_id              = aws_subnet.public[0].id
  vpc_security_group_ids = [aws_security_group.tier["web"].id]
  user_data              = "echo hush-script"
  tags                   = { Name = "shop-web" }
}

resource "aws_eip_association" "web" {
  allocation_id = aws_eip.public["web"].id
  instance_id   = aws_instance.web.id
  depends_on    = [aws_internet_gateway_attachment.main]
}

resource "aws_lb" "front" {
  name            = "shop"
  subnets         = aws_subnet.public[*].id
  security_groups = [aws_security_group.tier["web"].id]
  depends_on      = [aws_internet_gateway_attachment.main]
}

resource "aws_lb_target_group" "web" {
  name     = "shop-web"
  vpc_id   = aws_vpc.main.id
  port     = 8080
  protocol = "HTTP"
}

resource "aws_lb_target_group_attachment" "web" {
  target_group_arn = aws_lb_target_group.web.arn
  target_id        = aws_instance.web.id
  port             = 8080
}

resource "aws_lb_listener" "http" {
  load_balancer_arn = aws_lb.front.arn
  port              = 80
  protocol          = "HTTP"
  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.web.arn
  }
}

resource "aws_lb_listener_rule" "admin" {
  listener_arn = aws_lb_listener.http.arn
  priority     = 10
  tags         = { Name = "admin" }
  condition {
    path_pattern {
      values = ["/admin/*"]
    }
  }
  action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.web.arn
  }
}
