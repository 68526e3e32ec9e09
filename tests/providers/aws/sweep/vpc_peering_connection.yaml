given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16, enable_dns_hostnames: true}}
  second: {type: aws.vpc, key: {tags: {Name: second}}, properties: {cidr_block: 10.2.0.0/16, enable_dns_hostnames: true}}
key: {vpc_id: "${{ resources.first.id }}", peer_vpc_id: "${{ resources.second.id }}"}
reads:
  all: [describe_vpc_peering_connections, {}]
exists: all.VpcPeeringConnections[?Status.Code != 'deleted']
tags: all.VpcPeeringConnections[0].Tags
steps:
  - set: {auto_accept: true}
    see: {"all.VpcPeeringConnections[].Status.Code": [active]}
  - set: {requester: {allow_remote_vpc_dns_resolution: true}, accepter: {allow_remote_vpc_dns_resolution: true}}
    see:
      "all.VpcPeeringConnections[].[RequesterVpcInfo, AccepterVpcInfo][].PeeringOptions.AllowDnsResolutionFromRemoteVpc": [true, true]
dropped:
  "all.VpcPeeringConnections[].[RequesterVpcInfo, AccepterVpcInfo][].PeeringOptions.AllowDnsResolutionFromRemoteVpc": [false, false]
apart: [peer_owner_id, peer_region]
