type: AWS::ApplicationAutoScaling::ScalableTarget
accepted:
  reads role_arn: DescribeScalableTargets gives it. A service-linked role in its place is no difference.
