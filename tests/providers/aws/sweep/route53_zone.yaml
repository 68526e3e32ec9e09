given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  second: {type: aws.vpc, key: {tags: {Name: second}}, properties: {cidr_block: 10.1.0.0/16}}
key: {name: shop.internal, vpc_id: "${{ resources.first.id }}"}
reads:
  zones: [list_hosted_zones, {}]
  zone: [get_hosted_zone, {Id: "=zones.HostedZones[0].Id"}]
steps:
  - set:
      comment: Inside
      vpc: [{vpc_id: "${{ resources.second.id }}"}, {vpc_id: "${{ resources.first.id }}", vpc_region: us-east-1}]
    see: {zone.HostedZone.Config: {Comment: Inside, PrivateZone: true}, "length(zone.VPCs)": 2}
dropped: {"zone.HostedZone.Config.Comment || ''": "", "length(zone.VPCs)": 1}
costs: a monthly charge
emulators: [moto, ministack]
