type: AWS::Route53::HostedZone
names:
  cloudwatch_log_group_arn: QueryLoggingConfig.CloudWatchLogsLogGroupArn
accepted:
  replaces cloudwatch_log_group_arn: Route 53 has no call that changes one, so the zone's handler too deletes and creates it.
