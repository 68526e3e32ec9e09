type: AWS::ServiceDiscovery::PrivateDnsNamespace
