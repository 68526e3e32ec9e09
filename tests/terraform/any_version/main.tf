# Valid under versions 4, 5 and 6 of the AWS provider.

resource "aws_vpc" "it" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "it" {
  count      = 2
  vpc_id     = aws_vpc.it.id
  cidr_block = "10.0.${count.index}.0/24"
  tags       = { Name = "it-${count.index}" }
}

resource "aws_internet_gateway" "it" {
  vpc_id = aws_vpc.it.id
}

resource "aws_route_table" "it" {
  vpc_id = aws_vpc.it.id
  tags   = { Name = "it" }
}

resource "aws_route" "it" {
  route_table_id         = aws_route_table.it.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.it.id
}

resource "aws_route_table_association" "it" {
  subnet_id      = aws_subnet.it[0].id
  route_table_id = aws_route_table.it.id
}

resource "aws_eip" "it" {}

resource "aws_security_group" "it" {
  name_prefix = "it-"
  vpc_id      = aws_vpc.it.id
}

resource "aws_security_group_rule" "it" {
  security_group_id = aws_security_group.it.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.0.0.0/8"]
}

data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}

data "aws_iam_policy_document" "send" {
  statement {
    actions   = ["sns:Publish"]
    resources = [aws_sns_topic.it.arn]
  }
}

resource "aws_iam_role" "it" {
  name               = "it"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}

resource "aws_iam_policy" "it" {
  name   = "it"
  policy = data.aws_iam_policy_document.send.json
}

resource "aws_iam_role_policy_attachment" "it" {
  role       = aws_iam_role.it.name
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_iam_role_policy" "it" {
  name   = "it"
  role   = aws_iam_role.it.id
  policy = data.aws_iam_policy_document.send.json
}

resource "aws_sns_topic" "it" {
  name = "it"
}

resource "aws_cloudwatch_log_group" "it" {
  name              = "it"
  retention_in_days = 7
}

resource "aws_cloudwatch_event_rule" "it" {
  name                = "it"
  schedule_expression = "rate(1 day)"
}

resource "aws_dynamodb_table" "it" {
  name         = "items"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_ssm_parameter" "it" {
  name  = "it"
  type  = "String"
  value = "some text"
}

resource "aws_ecr_repository" "it" {
  name = "images"
}

resource "aws_s3_bucket" "it" {
  bucket = "any-version"
}

resource "aws_s3_bucket_public_access_block" "it" {
  bucket            = aws_s3_bucket.it.id
  block_public_acls = true
}
