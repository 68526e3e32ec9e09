given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  template: {type: aws.launch_template, key: {name: web}, properties: {image_id: ami-12c6146b, instance_type: t3.micro}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  web: {type: aws.lb_target_group, key: {name: web}, properties: {port: 80, protocol: HTTP, vpc_id: "${{ resources.net.id }}"}}
key: {name: it}
costs: its instances
deletion: force
base:
  min_size: 0
  max_size: 1
  vpc_zone_identifier: ["${{ resources.a.id }}"]
  launch_template: {id: "${{ resources.template.id }}"}
reads:
  it: [describe_auto_scaling_groups, {AutoScalingGroupNames: [it]}, autoscaling, layer]
  mixed: [describe_auto_scaling_groups, {AutoScalingGroupNames: [mixed]}]
exists: it.AutoScalingGroups
tags: it.AutoScalingGroups[0].Tags[?!PropagateAtLaunch]
steps:
  - set:
      min_size: 1
      max_size: 3
      desired_capacity: 2
      vpc_zone_identifier: ["${{ resources.b.id }}", "${{ resources.a.id }}"]
      launch_template: {id: "${{ resources.template.id }}", version: "${{ resources.template.latest_version }}"}
      target_group_arns: ["${{ resources.web.arn }}"]
      health_check_type: ELB
      health_check_grace_period: 60
      default_cooldown: 120
      default_instance_warmup: 30
      max_instance_lifetime: 86400
      termination_policies: [OldestInstance, Default]
      protect_from_scale_in: true
      capacity_rebalance: true
      instance_maintenance_policy: {min_healthy_percentage: 90, max_healthy_percentage: 120}
      placement_group: spread
      service_linked_role_arn: arn:aws:iam::123456789012:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling_shop
      enabled_metrics: [GroupMinSize, GroupMaxSize]
      suspended_processes: [AZRebalance]
      tag: [{key: Name, value: web, propagate_at_launch: true}]
    see:
      it.AutoScalingGroups[].[MinSize, DesiredCapacity, MaxSize, LaunchTemplate.Version, HealthCheckType]: [[1, 2, 3, "1", ELB]]
      it.AutoScalingGroups[].[length(TargetGroupARNs), length(EnabledMetrics), length(SuspendedProcesses)]: [[1, 2, 1]]
      it.AutoScalingGroups[0].Tags[?PropagateAtLaunch].Key: [Name]
dropped:
  it.AutoScalingGroups[].[TargetGroupARNs, EnabledMetrics, SuspendedProcesses, HealthCheckType]: [[[], [], [], EC2]]
  it.AutoScalingGroups[].[DefaultInstanceWarmup, InstanceMaintenancePolicy, PlacementGroup]: [[null, null, null]]
  it.AutoScalingGroups[0].Tags[?PropagateAtLaunch].Key: []
keep: [launch_template]
exclusive: [mixed_instances_policy, availability_zones]
apart: [launch_configuration]  # in test_compute.py, since it has no type
variants:
  - key: {name: mixed}
    properties:
      min_size: 0
      max_size: 2
      availability_zones: [us-east-1a]
      wait_for_capacity_timeout: 0
      mixed_instances_policy:
        launch_template:
          launch_template_specification: {launch_template_id: "${{ resources.template.id }}", version: $Latest}
          override: [{instance_type: t3.small}, {instance_type: t3.micro}]
        instances_distribution: {on_demand_percentage_above_base_capacity: 0}
    see: {"mixed.AutoScalingGroups[].MixedInstancesPolicy.LaunchTemplate.Overrides[].InstanceType": [t3.small, t3.micro]}
