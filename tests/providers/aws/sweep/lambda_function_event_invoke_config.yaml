setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
given:
  worker:
    type: aws.lambda_function
    key: {name: worker}
    properties: {role: "arn:aws:iam::123456789012:role/runner", image_uri: "shop:1"}
key: {function_name: "${{ resources.worker.arn }}"}
emulators: [ministack]  # moto never shows a second put
reads:
  it: [get_function_event_invoke_config, {FunctionName: worker, Qualifier: $LATEST}]
exists: it.FunctionArn
steps:
  - set:
      maximum_retry_attempts: 0
      maximum_event_age_in_seconds: 60
      destination_config:
        on_success: {destination: "arn:aws:sqs:us-east-1:123456789012:good"}
        on_failure: {destination: "arn:aws:sqs:us-east-1:123456789012:bad"}
    see: {it.MaximumRetryAttempts: 0, it.MaximumEventAgeInSeconds: 60}
  - set: {destination_config: {on_failure: {destination: "arn:aws:sqs:us-east-1:123456789012:bad"}}}
    see: {"it.DestinationConfig.*.Destination": ["arn:aws:sqs:us-east-1:123456789012:bad"]}
dropped:
  it.MaximumRetryAttempts: 2
  it.DestinationConfig.OnFailure.Destination: null
