key: {tags: {Name: it}}
deletion: force
emulators: [moto, ministack]
reads:
  all: [describe_file_systems, {}]
  moves: [describe_lifecycle_configuration, {FileSystemId: "=all.FileSystems[?Name == 'it'] | [0].FileSystemId"}]
exists: all.FileSystems
tags: all.FileSystems[0].Tags
steps:
  - set: {creation_token: shop, encrypted: true, kms_key_id: "arn:aws:kms:us-east-1:123456789012:key/files", performance_mode: maxIO}
    replace: true
    see: {"all.FileSystems[].[CreationToken, Encrypted, PerformanceMode]": [[shop, true, maxIO]]}
  - set: {lifecycle_policy: [{transition_to_ia: AFTER_30_DAYS}, {transition_to_primary_storage_class: AFTER_1_ACCESS}]}
    see: {length(moves.LifecyclePolicies): 2}
  - set: {throughput_mode: provisioned, provisioned_throughput_in_mibps: 1}
    see: {"all.FileSystems[].ProvisionedThroughputInMibps": [1]}
dropped:
  moves.LifecyclePolicies: []
  all.FileSystems[].ThroughputMode: [bursting]
variants:
  - key: {tags: {Name: zonal}}
    properties: {availability_zone_name: us-east-1a}
    see: {"all.FileSystems[].AvailabilityZoneName": [us-east-1a]}
lacks:
  moto: [throughput_mode, provisioned_throughput_in_mibps]
