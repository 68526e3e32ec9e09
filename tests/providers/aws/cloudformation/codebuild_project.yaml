type: AWS::CodeBuild::Project
names:
  build_timeout: TimeoutInMinutes
  queued_timeout: QueuedTimeoutInMinutes
