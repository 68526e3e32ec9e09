given:
  table:
    type: aws.dynamodb_table
    key: {name: orders}
    properties: {hash_key: id, attributes: {id: S}, billing_mode: PROVISIONED, read_capacity: 1, write_capacity: 1}
key: {service_namespace: dynamodb, resource_id: "table/${{ resources.table.name }}", scalable_dimension: "dynamodb:table:ReadCapacityUnits"}
base: {min_capacity: 1, max_capacity: 2}
reads:
  it: [describe_scalable_targets, {ServiceNamespace: dynamodb}, application-autoscaling, layer]
  labels: [list_tags_for_resource, {ResourceARN: "=it.ScalableTargets[0].ScalableTargetARN"}, application-autoscaling, layer]
exists: it.ScalableTargets
tags: labels.Tags
steps:
  - set:
      min_capacity: 3
      max_capacity: 5
      role_arn: arn:aws:iam::123456789012:role/scaling
      suspended_state: {dynamic_scaling_in_suspended: true, scheduled_scaling_suspended: true}
    see:
      it.ScalableTargets[].[MinCapacity, MaxCapacity, SuspendedState.DynamicScalingInSuspended]: [[3, 5, true]]
      it.ScalableTargets[].SuspendedState.ScheduledScalingSuspended: [true]
  - set: {suspended_state: {dynamic_scaling_in_suspended: true}}
    see: {"it.ScalableTargets[].SuspendedState.ScheduledScalingSuspended": [false]}
dropped:
  it.ScalableTargets[].SuspendedState.DynamicScalingInSuspended: [false]
