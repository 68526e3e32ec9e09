given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  group: {type: aws.lb_target_group, key: {name: group}, properties: {vpc_id: "${{ resources.net.id }}", target_type: ip, protocol: HTTP, port: 80}}
key: {target_group_arn: "${{ resources.group.arn }}", target_id: 10.1.0.5}
emulators: [moto, ministack]
reads:
  group: [describe_target_groups, {Names: [group]}]
  it: [describe_target_health, {TargetGroupArn: "=group.TargetGroups[0].TargetGroupArn"}]
exists: it.TargetHealthDescriptions[?Target.Id == '10.1.0.5']
discovered: false
apart: [availability_zone]
variants:
  - key: {target_group_arn: "${{ resources.group.arn }}", target_id: 10.0.0.6, port: 8080}
    see: {"it.TargetHealthDescriptions[].Target.[Id, Port]": [[10.0.0.6, 8080]]}
