key: {name: It}
base:
  policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
reads:
  all: [list_policies, {Scope: Local}]
  it: [get_policy, {PolicyArn: &arn "arn:aws:iam::123456789012:policy/service/It"}]
  version: [get_policy_version, {PolicyArn: *arn, VersionId: "=it.Policy.DefaultVersionId"}]
steps:
  - set: {path: /service/, description: Reads}
    replace: true
    see: {"all.Policies[].Arn": [*arn], it.Policy.Description: Reads}
  - set:
      policy: '{"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sqs:*", "Resource": "*"}}'
    see: {"version.PolicyVersion.Document.Statement[].Action": ["sqs:*"]}
emulators: [moto, ministack]
