given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  template: {type: aws.launch_template, key: {name: web}, properties: {image_id: ami-12c6146b, instance_type: t3.micro}}
  group:
    type: aws.autoscaling_group
    key: {name: web}
    properties: {min_size: 0, max_size: 1, vpc_zone_identifier: ["${{ resources.a.id }}"], launch_template: {id: "${{ resources.template.id }}"}}
key: {autoscaling_group_name: &group "${{ resources.group.name }}", name: it}
base: {adjustment_type: ChangeInCapacity, scaling_adjustment: 1}
reads:
  it: [describe_policies, {AutoScalingGroupName: web, PolicyNames: [it]}, autoscaling, layer]
  all: [describe_policies, {AutoScalingGroupName: web}]
exists: it.ScalingPolicies
steps:
  - set: {adjustment_type: PercentChangeInCapacity, scaling_adjustment: -10, min_adjustment_magnitude: 2, cooldown: 60, enabled: false}
    see: {"it.ScalingPolicies[].[ScalingAdjustment, MinAdjustmentMagnitude, Cooldown, Enabled]": [[-10, 2, 60, false]]}
dropped:
  it.ScalingPolicies[].[MinAdjustmentMagnitude, Cooldown == `60`, Enabled]: [[null, false, true]]
keep: [adjustment_type, scaling_adjustment]
exclusive: [policy_type, step_adjustment, metric_aggregation_type, estimated_instance_warmup, target_tracking_configuration, predictive_scaling_configuration]
variants:
  - key: {autoscaling_group_name: *group, name: steps}
    properties:
      policy_type: StepScaling
      adjustment_type: ChangeInCapacity
      metric_aggregation_type: Maximum
      estimated_instance_warmup: 60
      step_adjustment: [{metric_interval_lower_bound: 0, metric_interval_upper_bound: 10, scaling_adjustment: 1}, {metric_interval_lower_bound: 10, scaling_adjustment: 2}]
    see: {"all.ScalingPolicies[].StepAdjustments[].ScalingAdjustment": [1, 2]}
  - key: {autoscaling_group_name: *group, name: tracking}
    properties:
      policy_type: TargetTrackingScaling
      target_tracking_configuration: {predefined_metric_specification: {predefined_metric_type: ASGAverageCPUUtilization}, target_value: 50}
    see: {"all.ScalingPolicies[?PolicyName == 'tracking'].TargetTrackingConfiguration.TargetValue": [50]}
  - key: {autoscaling_group_name: *group, name: forecast}
    properties:
      policy_type: PredictiveScaling
      predictive_scaling_configuration:
        metric_specification: {target_value: 40, predefined_metric_pair_specification: {predefined_metric_type: ASGCPUUtilization}}
    see: {"all.ScalingPolicies[].PredictiveScalingConfiguration.MetricSpecifications[].TargetValue": [40]}
