"""Names inside a VPC: Cloud Map, and the logs of Route 53 Resolver."""
