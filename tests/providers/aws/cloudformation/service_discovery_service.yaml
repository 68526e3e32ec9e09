type: AWS::ServiceDiscovery::Service
accepted:
  replaces dns_config: UpdateService changes only a TTL, which we change in place too.
