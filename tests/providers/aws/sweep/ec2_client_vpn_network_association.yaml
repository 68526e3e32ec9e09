given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24}}
  vpn:
    type: aws.ec2_client_vpn_endpoint
    key: {tags: {Name: vpn}}
    deletion: force
    properties:
      client_cidr_block: 10.100.0.0/22
      server_certificate_arn: arn:aws:acm:us-east-1:123456789012:certificate/server
      authentication_options: [{type: directory-service-authentication, active_directory_id: d-1234567890}]
key: {client_vpn_endpoint_id: "${{ resources.vpn.id }}", subnet_id: "${{ resources.a.id }}"}
reads:
  vpn: [describe_client_vpn_endpoints, {}, ec2, layer]
  all: [describe_client_vpn_target_networks, {ClientVpnEndpointId: "=vpn.ClientVpnEndpoints[0].ClientVpnEndpointId"}, ec2, layer]
exists: all.ClientVpnTargetNetworks
