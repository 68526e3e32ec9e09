setup:
  - [iam, create_policy, {PolicyName: a, PolicyDocument: &text '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]}'}]
  - [iam, create_policy, {PolicyName: b, PolicyDocument: *text}]
key: {name: it}
base:
  assume_role_policy:
    Version: "2012-10-17"
    Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]
reads:
  it: [get_role, &it {RoleName: it}]
  attached: [list_attached_role_policies, *it]
  inline: [list_role_policies, *it]
  two: [get_role_policy, {RoleName: it, PolicyName: two}]
steps:
  - set: {managed_policy_arns: ["arn:aws:iam::123456789012:policy/a"], inline_policies: {one: *text, two: *text}}
    see: {"attached.AttachedPolicies[].PolicyName": [a], inline.PolicyNames: [one, two]}
  - set: {path: /service/}
    replace: true
    see: {it.Role.Arn: "arn:aws:iam::123456789012:role/service/it", inline.PolicyNames: [one, two]}
  - set: {managed_policy_arns: ["arn:aws:iam::123456789012:policy/b"]}
    see: {"attached.AttachedPolicies[].PolicyName": [b]}
  - set:
      inline_policies:
        two: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "sqs:*", Resource: "*"}]}
    see: {inline.PolicyNames: [two], "two.PolicyDocument.Statement[].Action": ["sqs:*"]}
  - set:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
    see: {"it.Role.AssumeRolePolicyDocument.Statement[].Principal.Service": [lambda.amazonaws.com]}
  - set: {max_session_duration: 7200}
    see: {it.Role.MaxSessionDuration: 7200}
  - set: {description: Works}
    see: {it.Role.Description: Works, it.Role.MaxSessionDuration: 7200}
  - set: {permissions_boundary: "arn:aws:iam::123456789012:policy/a"}
    see: {it.Role.PermissionsBoundary.PermissionsBoundaryArn: "arn:aws:iam::123456789012:policy/a"}
dropped:
  "it.Role.[Description || '', MaxSessionDuration, PermissionsBoundary]": ["", 3600, null]
  attached.AttachedPolicies: []
  inline.PolicyNames: []
