locals {
  allow = { Effect = "Allow", Principal = { AWS = "123456789012" }, Resource = "*" }
}

resource "aws_vpc" "it" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}

resource "aws_s3_bucket" "it" {
  bucket = "shop-files"
}

resource "aws_iam_role" "it" {
  name               = "shop"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}
