type: AWS::AutoScaling::AutoScalingGroup
names:
  default_cooldown: Cooldown
  protect_from_scale_in: NewInstancesProtectedFromScaleIn
  enabled_metrics: MetricsCollection.Metrics
  suspended_processes: null
accepted:
  ? updates launch_template, updates mixed_instances_policy, updates launch_configuration, updates vpc_zone_identifier
  : UpdateAutoScalingGroup takes them. CloudFormation replaces a group only where its update policy asks for that.
