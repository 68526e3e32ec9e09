given:
  logs: {type: aws.cloudwatch_log_group, key: {name: /shop/it}}
key: {log_group_name: "${{ resources.logs.name }}", name: it}
base: {metric_transformation: {namespace: Shop, name: Errors, value: "1"}}
emulators: [moto, ministack]
reads:
  it: [describe_metric_filters, {logGroupName: /shop/it}]
exists: it.metricFilters
steps:  # moto keeps each version of a filter, the newest last
  - set: {pattern: ERROR, metric_transformation: {namespace: Shop, name: Errors, value: "1", default_value: 0}}
    see: {"it.metricFilters[-1].filterPattern": ERROR, "it.metricFilters[-1].metricTransformations[].defaultValue": [0]}
  - set: {metric_transformation: {namespace: Shop, name: Errors, value: "1"}}
    see: {"it.metricFilters[-1].metricTransformations[].defaultValue": []}
dropped:
  "it.metricFilters[-1].filterPattern || ''": ""
