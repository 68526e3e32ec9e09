setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
given:
  worker:
    type: aws.lambda_function
    key: {name: worker}
    properties: {role: "arn:aws:iam::123456789012:role/runner", image_uri: "shop:1"}
  other:
    type: aws.lambda_function
    key: {name: other}
    properties: {role: "arn:aws:iam::123456789012:role/runner", image_uri: "shop:1"}
  logs: {type: aws.cloudwatch_log_group, key: {name: /shop/it}}
key: {log_group_name: "${{ resources.logs.name }}", name: it}
base: {destination_arn: "${{ resources.worker.arn }}"}
emulators: [moto, ministack]
lacks: {moto: [distribution]}
reads:
  it: [describe_subscription_filters, {logGroupName: /shop/it}]
exists: it.subscriptionFilters
stubbed: [apply_on_transformed_logs, emit_system_fields]
steps:
  - set:
      filter_pattern: ERROR
      destination_arn: ${{ resources.other.arn }}
      role_arn: arn:aws:iam::123456789012:role/runner
      distribution: Random
    see: {"it.subscriptionFilters[].filterPattern": [ERROR]}
dropped:
  "it.subscriptionFilters[0].filterPattern || ''": ""
  "it.subscriptionFilters[0].roleArn || ''": ""
