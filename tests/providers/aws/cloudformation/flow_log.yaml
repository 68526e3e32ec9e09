type: AWS::EC2::FlowLog
names: {iam_role_arn: DeliverLogsPermissionArn}
