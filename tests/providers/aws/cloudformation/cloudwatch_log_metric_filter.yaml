type: AWS::Logs::MetricFilter
names: {pattern: FilterPattern}
