type: AWS::ElasticLoadBalancingV2::ListenerRule
