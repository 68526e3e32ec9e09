given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  other: {type: aws.vpc, key: {tags: {Name: other}}, properties: {cidr_block: 10.1.0.0/16}}
key: {name: it}
base: {vpc_id: "${{ resources.net.id }}", port: 80, protocol: HTTP}
reads:
  it: [describe_target_groups, {Names: [it]}]
  set: [describe_target_group_attributes, {TargetGroupArn: "=it.TargetGroups[0].TargetGroupArn"}]
  tcp: [describe_target_groups, {Names: [tcp]}]
  layer: [describe_target_group_attributes, {TargetGroupArn: "=tcp.TargetGroups[0].TargetGroupArn"}]
steps:
  - set: {vpc_id: "${{ resources.other.id }}", port: 8443, protocol: HTTPS, protocol_version: HTTP2, target_type: ip, ip_address_type: ipv6}
    replace: true
    see: {"it.TargetGroups[].[Port, Protocol, ProtocolVersion, TargetType, IpAddressType]": [[8443, HTTPS, HTTP2, ip, ipv6]]}
  - set:
      health_check: {path: /up, port: 9000, protocol: HTTP, matcher: 200-299, interval: 10, timeout: 3, healthy_threshold: 3}
      deregistration_delay: 30
      slow_start: 60
      load_balancing_algorithm_type: least_outstanding_requests
      stickiness: {type: app_cookie, cookie_name: basket}
    see:
      "it.TargetGroups[0].[HealthCheckPath, HealthCheckPort, HealthCheckProtocol, Matcher.HttpCode]": [/up, "9000", HTTP, 200-299]
      "it.TargetGroups[0].[HealthCheckIntervalSeconds, HealthCheckTimeoutSeconds, HealthyThresholdCount]": [10, 3, 3]
      "set.Attributes[?starts_with(Key, 'stickiness')].Value | sort(@)": ["86400", app_cookie, basket, "true"]
      "set.Attributes[?ends_with(Key, '.timeout_seconds') || starts_with(Key, 'slow') || ends_with(Key, 'algorithm.type')].Value":
        ["30", least_outstanding_requests, "60"]
exclusive: [preserve_client_ip, proxy_protocol_v2]
dropped:
  "set.Attributes[?Key == 'stickiness.enabled' || ends_with(Key, '.timeout_seconds')].Value": ["300", "false"]
variants:
  - key: {name: tcp}
    properties: {vpc_id: "${{ resources.net.id }}", port: 5432, protocol: TCP, preserve_client_ip: true, proxy_protocol_v2: true}
    see: {"layer.Attributes[?Value == 'true'].Key": [preserve_client_ip.enabled, proxy_protocol_v2.enabled]}
