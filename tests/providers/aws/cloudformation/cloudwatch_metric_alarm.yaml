type: AWS::CloudWatch::Alarm
names: {metric_query: Metrics}
