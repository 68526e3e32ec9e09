given:
  files: {type: aws.efs_file_system, key: {tags: {Name: files}}, deletion: force}
  other: {type: aws.efs_file_system, key: {tags: {Name: other}}, deletion: force}
key: {tags: {Name: it}}
emulators: [moto, ministack]
base: {file_system_id: "${{ resources.files.id }}"}
reads:
  it: [describe_access_points, {}]
exists: it.AccessPoints
tags: it.AccessPoints[0].Tags
steps:
  - set:
      file_system_id: "${{ resources.other.id }}"
      posix_user: {uid: 0, gid: 0, secondary_gids: [7]}
      root_directory: {path: /uploads, creation_info: {owner_uid: 0, owner_gid: 0, permissions: 755}}
    replace: true
    see: {"it.AccessPoints[].[PosixUser.Uid, RootDirectory.CreationInfo.Permissions]": [[0, "755"]]}
  - set: {posix_user: {uid: 0, gid: 0}}
    replace: true
    see: {"it.AccessPoints[].PosixUser.SecondaryGids[]": []}
