key: {function_name: worker, event_source_arn: "${{ resources.orders.arn }}"}
listed_as: worker
setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
  - - lambda
    - create_function
    - {FunctionName: worker, Role: "arn:aws:iam::123456789012:role/runner", PackageType: Image, Code: {ImageUri: "shop:1"}}
  - [sqs, create_queue, {QueueName: mail}]
given:
  orders:
    type: aws.dynamodb_table
    key: {name: orders}
    properties: {hash_key: id, attributes: {id: S}, stream_enabled: true, stream_view_type: NEW_IMAGE}
base: &base {stream_arn: "${{ resources.orders.stream_arn }}", starting_position: LATEST}
reads:
  it: [list_event_source_mappings, {FunctionName: worker}]
exclusive: [scaling_config]
steps:
  - set: {starting_position: TRIM_HORIZON}
    replace: true
    see: {"it.EventSourceMappings[].StartingPosition": [TRIM_HORIZON]}
  - set:
      enabled: false
      batch_size: 500
      maximum_batching_window_in_seconds: 5
      function_response_types: [ReportBatchItemFailures]
      parallelization_factor: 2
      bisect_batch_on_function_error: true
      maximum_retry_attempts: 0
      maximum_record_age_in_seconds: 600
      tumbling_window_in_seconds: 30
      destination_config: {on_failure: {destination_arn: "arn:aws:sqs:us-east-1:123456789012:failed"}}
      filter_criteria: {filter: [{pattern: {eventName: [REMOVE]}}, {pattern: '{ "eventName": ["INSERT"] }'}]}
    see:
      "it.EventSourceMappings[0].[State, BatchSize, MaximumBatchingWindowInSeconds, FunctionResponseTypes]":
        [Disabled, 500, 5, [ReportBatchItemFailures]]
      "it.EventSourceMappings[0].[ParallelizationFactor, BisectBatchOnFunctionError, MaximumRetryAttempts]": [2, true, 0]
      "it.EventSourceMappings[0].[MaximumRecordAgeInSeconds, TumblingWindowInSeconds]": [600, 30]
      "it.EventSourceMappings[0].DestinationConfig.OnFailure.Destination": arn:aws:sqs:us-east-1:123456789012:failed
      "it.EventSourceMappings[0].FilterCriteria.Filters[].Pattern": ['{"eventName": ["INSERT"]}', '{"eventName": ["REMOVE"]}']
dropped:
  "it.EventSourceMappings[0].[State, BatchSize, MaximumRetryAttempts, FilterCriteria, DestinationConfig]":
    [Enabled, 100, -1, {}, {OnFailure: {}}]
variants:
  - key: {function_name: worker, event_source_arn: "arn:aws:sqs:us-east-1:123456789012:mail"}
    properties: {scaling_config: {maximum_concurrency: 5}, parallelization_factor: 1}
    see: {"it.EventSourceMappings[].ScalingConfig": [{MaximumConcurrency: 5}]}
  - key: {function_name: worker, event_source_arn: "${{ resources.orders.arn }}"}
    properties: *base
    see: {"it.EventSourceMappings[?contains(EventSourceArn, 'table/orders/stream/')].StartingPosition": [LATEST]}
