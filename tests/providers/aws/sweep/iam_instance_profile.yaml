setup:
  - [iam, create_role, {RoleName: one, AssumeRolePolicyDocument: "{}"}]
  - [iam, create_role, {RoleName: two, AssumeRolePolicyDocument: "{}"}]
key: {name: it}
reads:
  it: [get_instance_profile, {InstanceProfileName: it}]
steps:
  - set: {path: /service/, role: one}
    replace: true
    see: {it.InstanceProfile.Path: /service/, "it.InstanceProfile.Roles[].RoleName": [one]}
  - set: {role: two}
    see: {"it.InstanceProfile.Roles[].RoleName": [two]}
dropped:
  it.InstanceProfile.Roles: []
emulators: [moto, ministack]
