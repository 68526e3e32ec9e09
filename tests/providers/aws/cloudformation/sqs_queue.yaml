type: AWS::SQS::Queue
names:
  visibility_timeout_seconds: VisibilityTimeout
  message_retention_seconds: MessageRetentionPeriod
  max_message_size: MaximumMessageSize
  receive_wait_time_seconds: ReceiveMessageWaitTimeSeconds
  policy: null
