given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
key: {vpc_id: "${{ resources.first.id }}", log_destination: "arn:aws:logs:us-east-1:123456789012:log-group:traffic:*", traffic_type: REJECT}
base: {iam_role_arn: "arn:aws:iam::123456789012:role/first"}
reads:
  all: [describe_flow_logs, {}]
exists: all.FlowLogs
tags: all.FlowLogs[0].Tags
steps:
  - set: {iam_role_arn: "arn:aws:iam::123456789012:role/second", log_format: "${srcaddr} ${action}", max_aggregation_interval: 60}
    replace: true
    see:
      "all.FlowLogs[].[TrafficType, LogDestination, LogFormat, MaxAggregationInterval]":
        [[REJECT, "arn:aws:logs:us-east-1:123456789012:log-group:traffic", "${srcaddr} ${action}", 60]]
apart: [log_destination_type]
stubbed: [destination_options, deliver_cross_account_role]
