costs: an hourly charge for an interface endpoint
given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16, enable_dns_hostnames: true}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24}}
  web: {type: aws.security_group, key: {name: web, vpc_id: "${{ resources.first.id }}"}}
key: {vpc_id: "${{ resources.first.id }}", service_name: com.amazonaws.us-east-1.sqs, vpc_endpoint_type: Interface}
reads:
  all: [describe_vpc_endpoints, {Filters: [{Name: service-name, Values: [com.amazonaws.us-east-1.sqs]}]}]
  subnet: [describe_subnets, {Filters: [{Name: "tag:Name", Values: [a]}]}]
exists: all.VpcEndpoints[?State != 'deleted']
tags: all.VpcEndpoints[0].Tags
steps:
  - set:
      subnet_ids: ["${{ resources.a.id }}"]
      security_group_ids: ["${{ resources.web.id }}"]
      policy: {Statement: [{Effect: Allow, Principal: "*", Action: "sqs:SendMessage", Resource: "*"}]}
    see:
      "all.VpcEndpoints[0].SubnetIds": "=subnet.Subnets[].SubnetId"
      "all.VpcEndpoints[0].Groups[].GroupName": [web]
      "from_json(all.VpcEndpoints[0].PolicyDocument).Statement[].Action": ["sqs:SendMessage"]
dropped:
  "all.VpcEndpoints[0].SubnetIds || `[]`": []
  "from_json(all.VpcEndpoints[0].PolicyDocument).Statement[].Action": ["*"]
variants:
  - key: {vpc_id: "${{ resources.first.id }}", service_name: com.amazonaws.us-east-1.sqs, vpc_endpoint_type: Interface, tags: {Name: named}}
    properties: {private_dns_enabled: true, service_region: us-east-1}
    see: {"all.VpcEndpoints[].PrivateDnsEnabled": [true]}
apart: [route_table_ids, private_dns_enabled]
exclusive: [private_dns_enabled]
stubbed: [ip_address_type, dns_options]
