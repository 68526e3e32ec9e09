type: AWS::ElasticLoadBalancingV2::TargetGroup
names:
  health_check: HealthCheckPath
  deregistration_delay: TargetGroupAttributes
  slow_start: TargetGroupAttributes
  load_balancing_algorithm_type: TargetGroupAttributes
  preserve_client_ip: TargetGroupAttributes
  proxy_protocol_v2: TargetGroupAttributes
  stickiness: TargetGroupAttributes
