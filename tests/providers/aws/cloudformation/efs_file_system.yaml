type: AWS::EFS::FileSystem
names:
  creation_token: null
  lifecycle_policy: LifecyclePolicies
