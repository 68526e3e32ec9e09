type: AWS::CloudFormation::Stack
names:  # that type is a nested stack
  template_body: null
  iam_role_arn: null
  policy_body: null
accepted:
  never reads parameters_wo: DescribeStacks gives asterisks for a parameter with NoEcho.
