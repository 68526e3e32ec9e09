key: {name: It}
reads:
  it: [get_group, {GroupName: It}]
exists: it.Group
steps:
  - set: {path: /staff/}
    see: {it.Group.Path: /staff/}
dropped:
  it.Group.Path: /
