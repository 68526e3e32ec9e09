given:
  user: {type: aws.iam_user, key: {name: it}}
key: {user: "${{ resources.user.name }}", name: Own}
base:
  policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
reads:
  it: [get_user_policy, {UserName: it, PolicyName: Own}]
exists: it.PolicyDocument
steps:
  - set:
      policy: '{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sqs:*", "Resource": "*"}}'
    see: {"it.PolicyDocument.Statement[].Action": ["sqs:*"]}
