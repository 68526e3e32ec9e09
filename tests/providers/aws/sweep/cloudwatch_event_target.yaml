key: {rule: "${{ resources.paid.id }}", target_id: it}
listed_as: it
setup:
  - [events, create_event_bus, {Name: shop}]
given:
  paid:
    type: aws.cloudwatch_event_rule
    key: {name: paid, event_bus_name: shop}
    properties: {event_pattern: '{"source": ["shop"]}'}
base: {arn: "arn:aws:sqs:us-east-1:123456789012:orders"}
reads:
  it: [list_targets_by_rule, {Rule: paid, EventBusName: shop}]
steps:
  - set:
      arn: arn:aws:ecs:us-east-1:123456789012:cluster/shop
      role_arn: arn:aws:iam::123456789012:role/events
      input: {reason: paid}
      sqs_target: {message_group_id: shop}
      dead_letter_config: {arn: "arn:aws:sqs:us-east-1:123456789012:failed"}
      retry_policy: {maximum_retry_attempts: 0}
      ecs_target:
        task_definition_arn: arn:aws:ecs:us-east-1:123456789012:task-definition/job:1
        launch_type: FARGATE
        network_configuration: {subnets: [subnet-2, subnet-1], assign_public_ip: false}
    see:
      "it.Targets[0].[Arn, RoleArn, SqsParameters.MessageGroupId, DeadLetterConfig.Arn, RetryPolicy]":
        - arn:aws:ecs:us-east-1:123456789012:cluster/shop
        - arn:aws:iam::123456789012:role/events
        - shop
        - arn:aws:sqs:us-east-1:123456789012:failed
        - {MaximumRetryAttempts: 0}
      "it.Targets[0].EcsParameters.[TaskCount, NetworkConfiguration.awsvpcConfiguration]":
        [1, {Subnets: [subnet-1, subnet-2], AssignPublicIp: DISABLED}]
  - set: {input: null, input_path: $.detail}
    resets: [input]
    see: {"it.Targets[0].[InputPath, InputTransformer.InputPathsMap]": [$.detail, null]}
  - set:
      input_path: null
      input_transformer: {input_paths: {order_id: $.detail.id}, input_template: '{"id": <order_id>}'}
    resets: [input_path]
    see: {"it.Targets[0].[InputPath, InputTransformer.InputPathsMap]": [null, {order_id: $.detail.id}]}
dropped:
  "sort(keys(it.Targets[0]))": [Arn, Id]
emulators: [moto, ministack]
