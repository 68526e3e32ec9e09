type: AWS::AutoScaling::ScalingPolicy
names:
  enabled: null
