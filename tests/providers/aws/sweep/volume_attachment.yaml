given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  wall: {type: aws.security_group, key: {name: wall, vpc_id: "${{ resources.net.id }}"}}
  disk: {type: aws.ebs_volume, key: {tags: {Name: disk}}, properties: {availability_zone: us-east-1a, size: 1}, deletion: force}
  server: {type: aws.instance, key: {tags: {Name: server}}, properties: {ami: ami-12c6146b, instance_type: t3.micro, subnet_id: "${{ resources.a.id }}", vpc_security_group_ids: ["${{ resources.wall.id }}"]}, deletion: force}
key: {volume_id: "${{ resources.disk.id }}", instance_id: "${{ resources.server.id }}"}
base: {device_name: /dev/sdf}
reads:
  it: [describe_volumes, {Filters: [{Name: "tag:Name", Values: [disk]}]}]
exists: it.Volumes[0].Attachments
steps:
  - set: {device_name: /dev/sdg}
    replace: true
    see: {"it.Volumes[].Attachments[].Device": [/dev/sdg]}
