setup:
  - [iam, create_instance_profile, {InstanceProfileName: one}]
  - [ec2, create_key_pair, {KeyName: admin, KeyType: ed25519}]
given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  place:
    type: aws.subnet
    key: {tags: {Name: place}}
    properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1b}
  guard: {type: aws.security_group, key: {name: guard, vpc_id: "${{ resources.first.id }}"}}
key: {tags: {Name: it}}
deletion: force
base: {ami: ami-12c6146b, instance_type: t3.micro}
reads:
  it: [describe_instances, {Filters: [{Name: "tag:Name", Values: [it]}, {Name: instance-state-name, Values: [running]}]}]
  public: [describe_instances, {Filters: [{Name: "tag:Name", Values: [public]}]}]
  script: [describe_instance_attribute, {InstanceId: &id "=it.Reservations[0].Instances[0].InstanceId", Attribute: userData}]
  lock: [describe_instance_attribute, {InstanceId: *id, Attribute: disableApiTermination}]
  pin: [describe_instance_attribute, {InstanceId: *id, Attribute: disableApiStop}]
  disk: [describe_volumes, {VolumeIds: ["=it.Reservations[0].Instances[0].BlockDeviceMappings[0].Ebs.VolumeId"]}]
  place: [describe_subnets, {Filters: [{Name: "tag:Name", Values: [place]}]}]
stubbed: [monitoring]
steps:
  - set: {availability_zone: us-east-1b}
    replace: true
    see: {"it.Reservations[].Instances[].Placement.AvailabilityZone": [us-east-1b]}
  - set: {ami: ami-03cf127a}
    replace: true
    see: {"it.Reservations[].Instances[].ImageId": [ami-03cf127a]}
  - set: {subnet_id: "${{ resources.place.id }}"}
    replace: true
    see: {"it.Reservations[].Instances[].SubnetId": "=place.Subnets[].SubnetId"}
  - set: {key_name: admin}
    replace: true
    see: {"it.Reservations[].Instances[].KeyName": [admin]}
  - set: {root_block_device: {volume_size: 10, encrypted: true}}
    replace: true
    see: {"disk.Volumes[].Size": [10], "disk.Volumes[].Encrypted": [true]}
  - set: {private_ip: 10.0.1.77}
    replace: true
    see: {"it.Reservations[].Instances[].PrivateIpAddress": [10.0.1.77]}
  - set: {root_block_device: {volume_size: 30, volume_type: gp3, encrypted: true, delete_on_termination: false}}
    see:
      "disk.Volumes[].Size": [30]
      "disk.Volumes[].VolumeType": [gp3]
      "it.Reservations[].Instances[].BlockDeviceMappings[].Ebs.DeleteOnTermination": [false]
  - set: {instance_type: t3.large}
    see: {"it.Reservations[].Instances[].InstanceType": [t3.large], "it.Reservations[0].Instances[0].length(Tags[?Key == 'gitstate:restart'])": 0}
  - set: {user_data: "#!/bin/sh\necho é\n", ebs_optimized: true}
    see: {script.UserData.Value: IyEvYmluL3NoCmVjaG8gw6kK, "it.Reservations[].Instances[].EbsOptimized": [true]}
  - set: {vpc_security_group_ids: ["${{ resources.guard.id }}"]}
    see: {"it.Reservations[].Instances[].SecurityGroups[].GroupName": [guard]}
  - set: {iam_instance_profile: one}
    see: {"it.Reservations[].Instances[].IamInstanceProfile.Arn": ["arn:aws:iam::123456789012:instance-profile/one"]}
  - set: {source_dest_check: false, disable_api_termination: true, disable_api_stop: true}
    see: {"it.Reservations[].Instances[].SourceDestCheck": [false], lock.DisableApiTermination.Value: true, pin.DisableApiStop.Value: true}
  - set: {metadata_options: {http_tokens: required, http_put_response_hop_limit: 2}}
    see: {"it.Reservations[].Instances[].MetadataOptions.[HttpTokens, HttpPutResponseHopLimit]": [[required, 2]]}
dropped:
  "it.Reservations[].Instances[].[IamInstanceProfile, SourceDestCheck]": [[null, true]]
  "starts_with(script.UserData.Value || '', 'IyEv')": false
  lock.DisableApiTermination.Value: false
  pin.DisableApiStop.Value: false
variants:
  - key: {tags: {Name: public}}
    properties:
      ami: ami-12c6146b
      subnet_id: "${{ resources.place.id }}"
      vpc_security_group_ids: ["${{ resources.guard.id }}"]
      associate_public_ip_address: true
    see:
      "public.Reservations[].Instances[].[type(PublicIpAddress), SecurityGroups[0].GroupName]": [[string, guard]]
costs: an hourly charge
