given:
  group: {type: aws.iam_group, key: {name: it}}
  policy:
    type: aws.iam_policy
    key: {name: it}
    properties:
      policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
key: {group: "${{ resources.group.name }}", policy_arn: "${{ resources.policy.arn }}"}
reads:
  all: [list_attached_group_policies, {GroupName: it}]
exists: all.AttachedPolicies
