given:
  role:
    type: aws.iam_role
    key: {name: it}
    properties:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]
key: {role: "${{ resources.role.name }}", name: Own}
base:
  policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
reads:
  it: [get_role_policy, {RoleName: it, PolicyName: Own}]
exists: it.PolicyDocument
steps:
  - set:
      policy: '{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sqs:*", "Resource": "*"}}'
    see: {"it.PolicyDocument.Statement[].Action": ["sqs:*"]}
discovered: false  # as a property of its role
