type: AWS::ElasticLoadBalancingV2::Listener
