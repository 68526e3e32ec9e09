given:
  role:
    type: aws.iam_role
    key: {name: it}
    properties:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]
  policy:
    type: aws.iam_policy
    key: {name: it}
    properties:
      policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]}
key: {role: "${{ resources.role.name }}", policy_arn: "${{ resources.policy.arn }}"}
reads:
  all: [list_attached_role_policies, {RoleName: it}]
exists: all.AttachedPolicies
discovered: false  # as a property of its role
