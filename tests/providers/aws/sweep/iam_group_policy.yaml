given:
  group: {type: aws.iam_group, key: {name: it}}
key: {group: "${{ resources.group.name }}", name: Own}
base:
  policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
reads:
  it: [get_group_policy, {GroupName: it, PolicyName: Own}]
exists: it.PolicyDocument
steps:
  - set:
      policy: '{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sqs:*", "Resource": "*"}}'
    see: {"it.PolicyDocument.Statement[].Action": ["sqs:*"]}
