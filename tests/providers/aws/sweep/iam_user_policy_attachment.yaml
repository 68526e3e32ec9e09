given:
  user: {type: aws.iam_user, key: {name: it}}
  policy:
    type: aws.iam_policy
    key: {name: it}
    properties:
      policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
key: {user: "${{ resources.user.name }}", policy_arn: "${{ resources.policy.arn }}"}
reads:
  all: [list_attached_user_policies, {UserName: it}]
exists: all.AttachedPolicies
