key: {tags: {Name: it}}
costs: its size, by the month
deletion: force
emulators: [moto, ministack]
base: {availability_zone: us-east-1a, size: 4}
reads:
  it: [describe_volumes, {Filters: [{Name: "tag:Name", Values: [it]}]}]
  shared: [describe_volumes, {Filters: [{Name: "tag:Name", Values: [shared]}]}]
exists: it.Volumes
tags: it.Volumes[0].Tags
steps:
  - set: {availability_zone: us-east-1b, encrypted: true}
    replace: true
    see: {"it.Volumes[].[AvailabilityZone, Encrypted]": [[us-east-1b, true]]}
  - set: {size: 8, type: gp3, iops: 4000, throughput: 250}
    see: {"it.Volumes[].[Size, VolumeType, Iops]": [[8, gp3, 4000]], "it.Volumes[].Throughput": [250]}
dropped:
  it.Volumes[].VolumeType: [gp3]
keep: [type]
variants:
  - key: {tags: {Name: shared}}
    properties:
      availability_zone: us-east-1a
      size: 4
      type: io2
      iops: 100
      multi_attach_enabled: true
      encrypted: true
      kms_key_id: arn:aws:kms:us-east-1:123456789012:key/disks
    see: {"shared.Volumes[].[MultiAttachEnabled, Iops]": [[true, 100]]}
exclusive: [multi_attach_enabled]
apart: [snapshot_id]  # in test_compute.py, which makes a snapshot
lacks:
  ministack: [throughput, Throughput, kms_key_id]
