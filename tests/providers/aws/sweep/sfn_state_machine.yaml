given:
  role:
    type: aws.iam_role
    key: {name: sweep-states}
    properties:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: states.amazonaws.com}, Action: "sts:AssumeRole"}]
key: {name: it}
base: {role_arn: "${{ resources.role.arn }}", definition: {StartAt: A, States: {A: {Type: Succeed}}}}
emulators: [moto, ministack]
reads:
  it: [describe_state_machine, {stateMachineArn: "arn:aws:states:us-east-1:123456789012:stateMachine:it"}]
  labels: [list_tags_for_resource, {resourceArn: "=it.stateMachineArn"}]
exists: it.name
tags: labels.tags
steps:
  - set: {type: EXPRESS}
    replace: true
    see: {it.type: EXPRESS}
  - set:
      definition: '{"StartAt": "B", "States": {"B": {"Type": "Pass", "End": true}}}'
      role_arn: arn:aws:iam::123456789012:role/other
      logging_configuration:
        {level: ALL, include_execution_data: true, log_destination: "arn:aws:logs:us-east-1:123456789012:log-group:it"}
      tracing_configuration: {enabled: true}
      encryption_configuration: {type: CUSTOMER_MANAGED_KMS_KEY, kms_key_id: alias/it, kms_data_key_reuse_period_seconds: 60}
    see:
      it.definition.StartAt: B
      it.tracingConfiguration.enabled: true
      "it.loggingConfiguration.destinations[].*[].logGroupArn": ["arn:aws:logs:us-east-1:123456789012:log-group:it:*"]
  - set: {logging_configuration: {level: ALL, log_destination: "arn:aws:logs:us-east-1:123456789012:log-group:it:*"}}
    see: {it.loggingConfiguration.includeExecutionData: false}
dropped:
  it.loggingConfiguration.level: "OFF"
  it.tracingConfiguration.enabled: false
lacks:
  ministack: [tracing_configuration, tracingConfiguration, encryption_configuration]
