given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  peer: {type: aws.security_group, key: {name: peer, vpc_id: "${{ resources.first.id }}"}}
key: {name: it, vpc_id: "${{ resources.first.id }}"}
reads:
  it: [describe_security_groups, {Filters: [{Name: group-name, Values: [it]}]}]
  peer: [describe_security_groups, {Filters: [{Name: group-name, Values: [peer]}]}]
  loose: [describe_security_groups, {Filters: [{Name: group-name, Values: [loose]}]}]
  vpcs: [describe_vpcs, {}]
steps:
  - set: {description: Web servers}
    replace: true
    see: {"it.SecurityGroups[].Description": [Web servers]}
  - set:
      ingress:
        - {protocol: tcp, from_port: 443, to_port: 443, cidr_blocks: [10.0.0.0/8, 192.168.0.0/16], description: old}
    see:
      &ranges "sort(it.SecurityGroups[].IpPermissions[].IpRanges[].join(' ', [CidrIp, Description || '-']))":
        [10.0.0.0/8 old, 192.168.0.0/16 old]
  - set:
      ingress:
        - {protocol: 6, from_port: 443, cidr_blocks: [10.0.0.0/8], ipv6_cidr_blocks: ["::/0"], description: new}
        - {protocol: icmp, cidr_blocks: [172.16.0.0/12]}
        - {protocol: udp, from_port: 53, to_port: 54, security_groups: ["${{ resources.peer.id }}"]}
        - {protocol: -1, from_port: 0, to_port: 0, self: true}
    see:
      *ranges : [10.0.0.0/8 new, 172.16.0.0/12 -]
      "it.SecurityGroups[].IpPermissions[].Ipv6Ranges[].CidrIpv6": ["::/0"]
      "it.SecurityGroups[0].IpPermissions[?ToPort == `54`].UserIdGroupPairs[].GroupId": "=peer.SecurityGroups[].GroupId"
      "it.SecurityGroups[0].IpPermissions[?IpProtocol == '-1'].UserIdGroupPairs[].GroupId": "=it.SecurityGroups[].GroupId"
  - set: {egress: []}
    see: {"it.SecurityGroups[].IpPermissionsEgress[].[IpProtocol, FromPort, PrefixListIds[0].PrefixListId]": []}
  - set:
      egress: [{protocol: tcp, from_port: 443, to_port: 443, prefix_list_ids: [pl-63a5400a]}]
    see:
      "it.SecurityGroups[].IpPermissionsEgress[].[IpProtocol, FromPort, PrefixListIds[0].PrefixListId]":
        [[tcp, 443, pl-63a5400a]]
dropped:
  "it.SecurityGroups[].IpPermissions[]": []
  "it.SecurityGroups[].IpPermissionsEgress[].[IpProtocol, IpRanges[0].CidrIp]": [["-1", 0.0.0.0/0]]
variants:
  - key: {name: loose}
    properties: {}
    see: {"loose.SecurityGroups[].VpcId": "=vpcs.Vpcs[?IsDefault].VpcId"}
