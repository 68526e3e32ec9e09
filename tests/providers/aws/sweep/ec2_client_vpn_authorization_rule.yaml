given:
  vpn:
    type: aws.ec2_client_vpn_endpoint
    key: {tags: {Name: vpn}}
    deletion: force
    properties:
      client_cidr_block: 10.100.0.0/22
      server_certificate_arn: arn:aws:acm:us-east-1:123456789012:certificate/server
      authentication_options: [{type: directory-service-authentication, active_directory_id: d-1234567890}]
key: {client_vpn_endpoint_id: "${{ resources.vpn.id }}", target_network_cidr: 10.0.0.7/16}
base: {authorize_all_groups: true}
reads:
  vpn: [describe_client_vpn_endpoints, {}, ec2, layer]
  all: [describe_client_vpn_authorization_rules, {ClientVpnEndpointId: "=vpn.ClientVpnEndpoints[0].ClientVpnEndpointId"}, ec2, layer]
exists: all.AuthorizationRules
steps:
  - set: {description: Everyone}
    replace: true
    see: {"all.AuthorizationRules[].[DestinationCidr, AccessAll, Description]": [[10.0.0.0/16, true, Everyone]]}
variants:
  - key: {client_vpn_endpoint_id: "${{ resources.vpn.id }}", target_network_cidr: 10.0.0.0/16, access_group_id: staff}
    properties: {authorize_all_groups: false}
    see: {"all.AuthorizationRules[?GroupId == 'staff'].AccessAll": [false]}
