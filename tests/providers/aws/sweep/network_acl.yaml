given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  second: {type: aws.vpc, key: {tags: {Name: second}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24}}
key: {tags: {Name: it}}
base: {vpc_id: "${{ resources.second.id }}"}
reads:
  all: [describe_network_acls, {Filters: [{Name: "tag:Name", Values: [it]}]}]
  vpc: [describe_vpcs, {Filters: [{Name: "tag:Name", Values: [first]}]}]
exists: all.NetworkAcls
tags: all.NetworkAcls[0].Tags
steps:
  - set: {vpc_id: "${{ resources.first.id }}"}
    replace: true
    see: {"all.NetworkAcls[].VpcId": "=vpc.Vpcs[].VpcId"}
  - set:
      subnet_ids: ["${{ resources.a.id }}"]
      ingress:
        - {rule_no: 100, action: allow, protocol: TCP, from_port: 443, cidr_block: 10.0.0.9/8}
        - {rule_no: 90, action: deny, protocol: 1, icmp_type: 8, cidr_block: 0.0.0.0/0}
      egress: [{rule_no: 100, action: allow, protocol: -1, from_port: 0, to_port: 0, ipv6_cidr_block: "::/0"}]
    see:
      "length(all.NetworkAcls[].Associations[])": 1
      "all.NetworkAcls[].Entries[?Egress && RuleNumber == `100`][].[Protocol, Ipv6CidrBlock]": [["-1", "::/0"]]
  - set: {ingress: [{rule_no: 100, action: deny, protocol: udp, from_port: 0, to_port: 53, cidr_block: 10.0.0.0/8}]}
    see:
      "all.NetworkAcls[].Entries[?!Egress && RuleNumber < `200`][].[RuleAction, Protocol, PortRange]": [[deny, "17", {From: 0, To: 53}]]
dropped:
  "all.NetworkAcls[].Entries[?RuleNumber < `200`][]": []
  "all.NetworkAcls[].Associations[]": []
