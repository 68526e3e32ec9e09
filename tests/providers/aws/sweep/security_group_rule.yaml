given:
  a: {type: aws.security_group, key: {name: a}}
  b: {type: aws.security_group, key: {name: b}}
key:
  security_group_id: "${{ resources.a.id }}"
  type: ingress
  protocol: 6
  from_port: 5432
  source_security_group_id: "${{ resources.b.id }}"
listed_as: a ingress 5432
reads:
  all: [describe_security_group_rules, {}]
steps:
  - set: {description: Queries}
    see: {"all.SecurityGroupRules[?ToPort == `5432`].Description": [Queries]}
dropped: {"all.SecurityGroupRules[?Description]": []}
variants:
  - key: {security_group_id: "${{ resources.a.id }}", type: ingress, protocol: icmp, cidr_block: 10.0.0.7/8}
    properties: {description: Ping}
    see: {"all.SecurityGroupRules[?IpProtocol == 'icmp'].[CidrIpv4, FromPort, Description]": [[10.0.0.0/8, -1, Ping]]}
  - key: {security_group_id: "${{ resources.a.id }}", type: ingress, protocol: udp, from_port: 1, to_port: 2, ipv6_cidr_block: "2001:DB8::/32"}
    properties: {}
    see: {"all.SecurityGroupRules[?IpProtocol == 'udp'].[CidrIpv6, ToPort]": [["2001:db8::/32", 2]]}
  - key: {security_group_id: "${{ resources.a.id }}", type: ingress, protocol: -1, from_port: 0, to_port: 0, source_security_group_id: "${{ resources.a.id }}"}
    properties: {}
    see: {"all.SecurityGroupRules[?ReferencedGroupInfo.GroupId == GroupId].IpProtocol": ["-1"]}
  - key: {security_group_id: "${{ resources.b.id }}", type: egress, protocol: tcp, from_port: 443, prefix_list_id: pl-63a5400a}
    properties: {}
    see: {"all.SecurityGroupRules[?PrefixListId].[IsEgress, ToPort]": [[true, 443]]}
