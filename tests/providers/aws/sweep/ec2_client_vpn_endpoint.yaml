costs: an hourly charge for each subnet
given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  web: {type: aws.security_group, key: {name: web, vpc_id: "${{ resources.first.id }}"}}
key: {tags: {Name: it}}
deletion: force
base:
  client_cidr_block: 10.100.0.0/22
  server_certificate_arn: arn:aws:acm:us-east-1:123456789012:certificate/first
  authentication_options: [{type: directory-service-authentication, active_directory_id: d-1234567890}]
reads:
  all: [describe_client_vpn_endpoints, {}, ec2, layer]
exists: all.ClientVpnEndpoints
tags: all.ClientVpnEndpoints[0].Tags
steps:
  - set:
      client_cidr_block: 10.200.0.0/22
      transport_protocol: tcp
      authentication_options:
        - {type: certificate-authentication, root_certificate_chain_arn: "arn:aws:acm:us-east-1:123456789012:certificate/clients"}
    replace: true
    see: {"all.ClientVpnEndpoints[].[ClientCidrBlock, TransportProtocol]": [[10.200.0.0/22, tcp]]}
  - set:
      server_certificate_arn: arn:aws:acm:us-east-1:123456789012:certificate/second
      connection_log_options: {enabled: true, cloudwatch_log_group: vpn}
      description: Staff
      split_tunnel: true
      dns_servers: [10.0.0.9, 10.0.0.2]
      vpn_port: 1194
      vpc_id: "${{ resources.first.id }}"
      security_group_ids: ["${{ resources.web.id }}"]
      self_service_portal: enabled
      session_timeout_hours: 8
      disconnect_on_session_timeout: false
      client_login_banner_options: {enabled: true, banner_text: Welcome}
      client_connect_options: {enabled: true, lambda_function_arn: "arn:aws:lambda:us-east-1:123456789012:function:AWSClientVPN-gate"}
    see:
      "all.ClientVpnEndpoints[].[DnsServers, VpnPort, SplitTunnel, ConnectionLogOptions.CloudwatchLogGroup]": [[[10.0.0.9, 10.0.0.2], 1194, true, vpn]]
dropped:
  "all.ClientVpnEndpoints[].[DnsServers[0], VpnPort, ConnectionLogOptions.Enabled, ClientConnectOptions.Enabled]": [[null, 443, false, false]]
