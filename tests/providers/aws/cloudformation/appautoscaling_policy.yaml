type: AWS::ApplicationAutoScaling::ScalingPolicy
accepted:
  reads target_tracking_scaling_policy_configuration: DescribeScalingPolicies gives it, with its ResourceLabel.
