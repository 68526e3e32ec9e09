resource "aws_service_discovery_private_dns_namespace" "it" {
  name = "shop.internal"
  vpc  = aws_vpc.main.id
}

resource "aws_service_discovery_service" "it" {
  name         = "api"
  namespace_id = aws_service_discovery_private_dns_namespace.it.id
  dns_config {
    namespace_id = aws_service_discovery_private_dns_namespace.it.id
    dns_records {
      type = "A"
      ttl  = 10
    }
  }
}
