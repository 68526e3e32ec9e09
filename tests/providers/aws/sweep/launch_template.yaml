key: {name: shop-it}
emulators: [moto, ministack]
base: {image_id: ami-12c6146b}
reads:
  it: [describe_launch_templates, {LaunchTemplateNames: [shop-it]}]
  last: [describe_launch_template_versions, {LaunchTemplateName: shop-it, Versions: [$Latest]}]
  labels: [describe_tags, {Filters: [{Name: resource-id, Values: ["=it.LaunchTemplates[0].LaunchTemplateId"]}]}]
  any: [describe_launch_template_versions, {LaunchTemplateName: shop-any, Versions: [$Latest]}]
exists: it.LaunchTemplates
tags: labels.Tags
steps:
  - set:
      description: Web servers
      image_id: ami-03cf127a
      instance_type: t3.small
      key_name: admin
      user_data: IyEvYmluL3NoCg==
      iam_instance_profile: {name: web}
      network_interfaces: [{associate_public_ip_address: true, security_groups: [sg-1], ipv4_addresses: [10.0.1.9]}]
      block_device_mappings: [{device_name: /dev/xvda, ebs: {volume_size: 20, encrypted: true}}]
      ebs_optimized: true
      metadata_options: {http_tokens: required, http_put_response_hop_limit: 2}
      monitoring: {enabled: true}
      placement: {tenancy: dedicated}
      private_dns_name_options: {hostname_type: resource-name, enable_resource_name_dns_a_record: false}
      instance_market_options: {market_type: spot}
      capacity_reservation_specification: {capacity_reservation_preference: none}
      credit_specification: {cpu_credits: standard}
      cpu_options: {core_count: 1, threads_per_core: 1}
      enclave_options: {enabled: true}
      hibernation_options: {configured: true}
      maintenance_options: {auto_recovery: disabled}
      license_specification: [{license_configuration_arn: "arn:aws:license-manager:us-east-1:123456789012:license-configuration:lic-1"}]
      disable_api_termination: true
      disable_api_stop: true
      instance_initiated_shutdown_behavior: terminate
      tag_specifications: [{resource_type: instance, tags: {Name: web}}]
    see:
      last.LaunchTemplateVersions[0].LaunchTemplateData.[InstanceType, UserData]: [t3.small, IyEvYmluL3NoCg==]
      last.LaunchTemplateVersions[0].LaunchTemplateData.TagSpecifications[?ResourceType == 'instance'].Tags[]: [{Key: Name, Value: web}]
  - set: {metadata_options: {http_tokens: required}, update_default_version: true}
    see:
      last.LaunchTemplateVersions[0].LaunchTemplateData.MetadataOptions.[HttpTokens, HttpPutResponseHopLimit]: [required, null]
      it.LaunchTemplates[0].DefaultVersionNumber: =it.LaunchTemplates[0].LatestVersionNumber
dropped:
  last.LaunchTemplateVersions[0].LaunchTemplateData.[ImageId, UserData, KeyName]: [ami-03cf127a, null, null]
keep: [image_id]
exclusive: [instance_requirements, vpc_security_group_ids]
variants:
  - key: {name: shop-any}
    properties: {instance_requirements: {vcpu_count: {min: 2}, memory_mib: {min: 4096}}, vpc_security_group_ids: [sg-1]}
    see: {"any.LaunchTemplateVersions[0].LaunchTemplateData.[InstanceRequirements.VCpuCount.Min, SecurityGroupIds]": [2, [sg-1]]}
lacks:
  ministack: [changes, defaults, instance_requirements]
