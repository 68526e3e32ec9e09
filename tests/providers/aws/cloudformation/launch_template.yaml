type: AWS::EC2::LaunchTemplate
names:
  description: VersionDescription
  vpc_security_group_ids: LaunchTemplateData.SecurityGroupIds
  tag_specifications: LaunchTemplateData.TagSpecifications
  update_default_version: null
accepted:
  ? reads description, reads image_id, reads instance_type, reads instance_requirements, reads key_name,
    reads user_data, reads iam_instance_profile, reads vpc_security_group_ids, reads network_interfaces,
    reads block_device_mappings, reads ebs_optimized, reads metadata_options, reads monitoring, reads placement,
    reads private_dns_name_options, reads instance_market_options, reads capacity_reservation_specification,
    reads credit_specification, reads cpu_options, reads enclave_options, reads hibernation_options,
    reads maintenance_options, reads license_specification, reads disable_api_termination, reads disable_api_stop,
    reads instance_initiated_shutdown_behavior, reads tag_specifications
  : DescribeLaunchTemplateVersions gives them.
