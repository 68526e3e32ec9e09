key: {name: it is late}
base:
  {comparison_operator: GreaterThanThreshold, evaluation_periods: 1, threshold: 1, namespace: Shop, metric_name: Lag,
   period: 60, statistic: Sum}
reads:
  it: [describe_alarms, {AlarmNames: [it is late]}]
keep: [threshold, threshold_metric_id, metric_query, namespace, metric_name, period, statistic]
steps:
  - set:
      {comparison_operator: LessThanThreshold, evaluation_periods: 3, datapoints_to_alarm: 2, threshold: 0.5,
       namespace: Other, metric_name: Orders, dimensions: {Queue: b, Area: a}, period: 300, unit: Count,
       statistic: null, extended_statistic: p99, treat_missing_data: breaching, alarm_description: Too few,
       actions_enabled: false,
       alarm_actions: ["arn:aws:sns:us-east-1:123456789012:b", "arn:aws:sns:us-east-1:123456789012:a"],
       ok_actions: ["arn:aws:sns:us-east-1:123456789012:ok"],
       insufficient_data_actions: ["arn:aws:sns:us-east-1:123456789012:none"]}
    resets: [statistic]
    see:
      "it.MetricAlarms[].[EvaluationPeriods, DatapointsToAlarm, TreatMissingData, AlarmDescription, ActionsEnabled]":
        [[3, 2, breaching, Too few, false]]
      "it.MetricAlarms[].[length(AlarmActions), length(OKActions), length(InsufficientDataActions)]": [[2, 1, 1]]
      "it.MetricAlarms[].[ComparisonOperator, Threshold, Namespace, Period, Unit, Statistic, ExtendedStatistic, Dimensions[].Value]":
        [[LessThanThreshold, 0.5, Other, 300, Count, null, p99, [a, b]]]
  - set:
      comparison_operator: GreaterThanUpperThreshold
      threshold_metric_id: band
      metric_query:
        - {id: orders, return_data: true, metric: {namespace: Shop, metric_name: Orders, dimensions: {Area: a}, period: 60, stat: Sum}}
        - {id: band, return_data: true, expression: "ANOMALY_DETECTION_BAND(orders)"}
      <<: {threshold: null, namespace: null, metric_name: null, dimensions: null, period: null, unit: null, extended_statistic: null}
    resets: [threshold, namespace, metric_name, dimensions, period, unit, extended_statistic]
    see:
      "it.MetricAlarms[].[ComparisonOperator, Threshold, Namespace, Period, Unit, Statistic, ExtendedStatistic, Dimensions[].Value]":
        [[GreaterThanUpperThreshold, null, null, null, null, null, null, []]]
      "it.MetricAlarms[].[ThresholdMetricId, Metrics[].Id, Metrics[].MetricStat.Stat]": [[band, [band, orders], [Sum]]]
dropped:
  "it.MetricAlarms[].[DatapointsToAlarm, TreatMissingData, ActionsEnabled, AlarmActions]": [[null, missing, true, []]]
costs: a monthly charge
