given:
  table:
    type: aws.dynamodb_table
    key: {name: orders}
    properties: {hash_key: id, attributes: {id: S}, billing_mode: PROVISIONED, read_capacity: 1, write_capacity: 1}
  target:
    type: aws.appautoscaling_target
    key: {service_namespace: dynamodb, resource_id: "table/${{ resources.table.name }}", scalable_dimension: "dynamodb:table:ReadCapacityUnits"}
    properties: {min_capacity: 1, max_capacity: 5}
key: {service_namespace: dynamodb, resource_id: "${{ resources.target.resource_id }}", scalable_dimension: "dynamodb:table:ReadCapacityUnits", name: it}
base:
  step_scaling_policy_configuration:
    adjustment_type: ChangeInCapacity
    step_adjustment: [{metric_interval_lower_bound: 0, metric_interval_upper_bound: 10, scaling_adjustment: 1}, {metric_interval_lower_bound: 10, scaling_adjustment: 2}]
reads:
  it: [describe_scaling_policies, {ServiceNamespace: dynamodb}]
exists: it.ScalingPolicies
steps:
  - set:
      policy_type: TargetTrackingScaling
      step_scaling_policy_configuration: null
      target_tracking_scaling_policy_configuration:
        predefined_metric_specification: &metric {predefined_metric_type: DynamoDBReadCapacityUtilization}
        target_value: 70
        scale_in_cooldown: 120
    resets: [step_scaling_policy_configuration]
    see:
      it.ScalingPolicies[].[PolicyType, StepScalingPolicyConfiguration]: [[TargetTrackingScaling, null]]
      it.ScalingPolicies[].TargetTrackingScalingPolicyConfiguration.ScaleInCooldown: [120]
  - set: {target_tracking_scaling_policy_configuration: {predefined_metric_specification: *metric, target_value: 70}}
    see: {"it.ScalingPolicies[].TargetTrackingScalingPolicyConfiguration.ScaleInCooldown": []}
keep: [policy_type, step_scaling_policy_configuration, target_tracking_scaling_policy_configuration]
stubbed: [predictive_scaling_policy_configuration]
