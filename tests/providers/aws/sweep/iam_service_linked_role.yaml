key: {aws_service_name: autoscaling.amazonaws.com, custom_suffix: it}
account_wide: a service-linked role
reads:
  it: [get_role, {RoleName: AWSServiceRoleForAutoScaling_it}]
exists: it.Role
tags: it.Role.Tags
steps:
  - set: {description: Scales}
    see: {it.Role.Description: Scales}
dropped:
  "it.Role.Description || ''": ""
