given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}, depends_on: [gateway]}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  c: {type: aws.subnet, key: {tags: {Name: c}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.3.0/24, availability_zone: us-east-1c}}
  guard: {type: aws.security_group, key: {name: guard, vpc_id: "${{ resources.net.id }}"}}
  gateway: {type: aws.internet_gateway, key: {tags: {Name: gateway}}, properties: {vpc_id: "${{ resources.net.id }}"}}
key: {name: it}
base: {internal: true, subnets: ["${{ resources.a.id }}", "${{ resources.b.id }}"]}
reads:
  it: [describe_load_balancers, {Names: [it]}]
  set: [describe_load_balancer_attributes, {LoadBalancerArn: "=it.LoadBalancers[0].LoadBalancerArn"}]
  tcp: [describe_load_balancers, {Names: [tcp]}]
  zonal: [describe_load_balancer_attributes, {LoadBalancerArn: "=tcp.LoadBalancers[0].LoadBalancerArn"}]
steps:
  - set:
      subnets: ["${{ resources.c.id }}", "${{ resources.a.id }}", "${{ resources.b.id }}"]
      security_groups: ["${{ resources.guard.id }}"]
      ip_address_type: dualstack
      enable_deletion_protection: true
      idle_timeout: 120
      enable_http2: false
      drop_invalid_header_fields: true
      preserve_host_header: true
      desync_mitigation_mode: strictest
      access_logs: {bucket: logs, prefix: front}
    see:
      "it.LoadBalancers[0].[length(AvailabilityZones), length(SecurityGroups), IpAddressType, Scheme]": [3, 1, dualstack, internal]
      "set.Attributes[?Value == 'true'].Key | sort(@)":
        - access_logs.s3.enabled
        - deletion_protection.enabled
        - routing.http.drop_invalid_header_fields.enabled
        - routing.http.preserve_host_header.enabled
      "set.Attributes[?Value != 'true' && Value != 'false'].Value | sort(@)": ["120", front, logs, strictest]
exclusive: [enable_cross_zone_load_balancing]
keep: [subnets]
dropped:
  "it.LoadBalancers[0].IpAddressType": ipv4
  "set.Attributes[?Value == 'true'].Key": [routing.http2.enabled]
variants:
  - key: {name: tcp}
    properties:
      load_balancer_type: network
      internal: false
      subnets: ["${{ resources.a.id }}"]
      enable_cross_zone_load_balancing: true
    see:
      "tcp.LoadBalancers[0].[Type, Scheme]": [network, internet-facing]
      "zonal.Attributes[?Value == 'true'].Key": [load_balancing.cross_zone.enabled]
costs: an hourly charge
emulators: [moto, ministack]
