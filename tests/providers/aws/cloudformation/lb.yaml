type: AWS::ElasticLoadBalancingV2::LoadBalancer
names:
  load_balancer_type: Type
  internal: Scheme
  enable_deletion_protection: LoadBalancerAttributes
  enable_cross_zone_load_balancing: LoadBalancerAttributes
  idle_timeout: LoadBalancerAttributes
  enable_http2: LoadBalancerAttributes
  drop_invalid_header_fields: LoadBalancerAttributes
  preserve_host_header: LoadBalancerAttributes
  desync_mitigation_mode: LoadBalancerAttributes
  access_logs: LoadBalancerAttributes
