resource "aws_opensearch_domain" "it" {
  domain_name = "new"
}
