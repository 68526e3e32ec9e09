key: {tags: {Name: it}}
base: {cidr_block: 10.1.0.0/16}
reads:
  vpcs: [describe_vpcs, {Filters: [{Name: "tag:Name", Values: [it]}]}]
  support: [describe_vpc_attribute, {VpcId: "=vpcs.Vpcs[0].VpcId", Attribute: enableDnsSupport}]
  hostnames: [describe_vpc_attribute, {VpcId: "=vpcs.Vpcs[0].VpcId", Attribute: enableDnsHostnames}]
steps:
  - set: {cidr_block: 10.2.0.9/16}
    replace: true
    see: {"vpcs.Vpcs[].CidrBlock": [10.2.0.0/16]}
  - set: {instance_tenancy: dedicated}
    replace: true
    see: {"vpcs.Vpcs[].InstanceTenancy": [dedicated]}
  - set: {instance_tenancy: default}
    see: {"vpcs.Vpcs[].InstanceTenancy": [default]}
  - set: {enable_dns_support: false}
    see: {support.EnableDnsSupport.Value: false}
  - set: {enable_dns_support: true, enable_dns_hostnames: true}
    see: {support.EnableDnsSupport.Value: true, hostnames.EnableDnsHostnames.Value: true}
  - set: {assign_generated_ipv6_cidr_block: true}
    see: {"vpcs.Vpcs[].Ipv6CidrBlockAssociationSet[].Ipv6CidrBlockState.State": [associated]}
dropped:
  hostnames.EnableDnsHostnames.Value: false
  "vpcs.Vpcs[].Ipv6CidrBlockAssociationSet[] | [?Ipv6CidrBlockState.State == 'associated']": []
