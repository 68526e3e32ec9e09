given:
  one: {type: aws.iam_group, key: {name: One}}
  two: {type: aws.iam_group, key: {name: two}}
  cap:
    type: aws.iam_policy
    key: {name: cap}
    properties:
      policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "s3:*", Resource: "*"}]}
key: {name: It}
reads:
  it: [get_user, &it {UserName: It}]
  capped: [get_user, *it, iam, layer]
  groups: [list_groups_for_user, *it]
  labels: [list_user_tags, *it]
exists: it.User
tags: labels.Tags
steps:
  - set: {path: /system/, groups: [One], permissions_boundary: "${{ resources.cap.arn }}"}
    see:
      it.User.Path: /system/
      "groups.Groups[].GroupName": [One]
      capped.User.PermissionsBoundary.PermissionsBoundaryArn: arn:aws:iam::123456789012:policy/cap
  - set: {groups: ["${{ resources.two.name }}"]}
    see: {"groups.Groups[].GroupName": [two]}
dropped:
  "[it.User.Path, groups.Groups, capped.User.PermissionsBoundary]": [/, [], null]
