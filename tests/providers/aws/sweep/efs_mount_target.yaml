given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  files: {type: aws.efs_file_system, key: {tags: {Name: files}}, deletion: force}
  nfs: {type: aws.security_group, key: {name: nfs, vpc_id: "${{ resources.net.id }}"}}
key: {file_system_id: "${{ resources.files.id }}", subnet_id: "${{ resources.a.id }}"}
emulators: [moto, ministack]
reads:
  files: [describe_file_systems, {}]
  it: [describe_mount_targets, {FileSystemId: "=files.FileSystems[0].FileSystemId"}]
  groups: [describe_mount_target_security_groups, {MountTargetId: "=it.MountTargets[0].MountTargetId"}]
  nfs: [describe_security_groups, {Filters: [{Name: group-name, Values: [nfs]}]}, ec2]
exists: it.MountTargets
steps:
  - set: {ip_address: 10.0.1.77}
    replace: true
    see: {"it.MountTargets[].IpAddress": [10.0.1.77]}
  - set: {security_groups: ["${{ resources.nfs.id }}"]}
    see: {groups.SecurityGroups: "=nfs.SecurityGroups[].GroupId"}
