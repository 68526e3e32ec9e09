given:
  users: {type: aws.cognito_user_pool, key: {name: users}}
key: {user_pool_id: "${{ resources.users.id }}", name: it}
reads:
  pools: [list_user_pools, {MaxResults: 60}]
  it: [get_group, {UserPoolId: "=pools.UserPools[?Name == 'users'] | [0].Id", GroupName: it}]
exists: it.Group
steps:
  - set: {description: Staff, precedence: 2, role_arn: "arn:aws:iam::123456789012:role/staff"}
    see: {"it.Group.[Description, Precedence]": [Staff, 2]}
dropped: {"it.Group.Description || ''": ""}
keep: [precedence, role_arn]
