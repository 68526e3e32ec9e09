type: AWS::SSM::Parameter
names: {key_id: null}
accepted:
  never reads value_wo: It is the way to give a secret that no plan may read.
  reads description, reads tier, reads allowed_pattern: DescribeParameters gives it.
  replaces tier: Only from Advanced to Standard, which PutParameter refuses.
