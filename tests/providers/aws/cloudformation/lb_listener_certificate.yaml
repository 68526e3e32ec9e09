type: AWS::ElasticLoadBalancingV2::ListenerCertificate
