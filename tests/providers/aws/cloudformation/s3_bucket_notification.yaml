type: AWS::S3::Bucket
names:
  lambda_function: NotificationConfiguration.LambdaConfigurations
  eventbridge: NotificationConfiguration.EventBridgeConfiguration
