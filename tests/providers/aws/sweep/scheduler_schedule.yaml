given:
  role:
    type: aws.iam_role
    key: {name: sweep-scheduler}
    properties:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: scheduler.amazonaws.com}, Action: "sts:AssumeRole"}]
key: {name: it}
base:
  schedule_expression: rate(1 day)
  target: {arn: "arn:aws:sqs:us-east-1:123456789012:it", role_arn: "${{ resources.role.arn }}"}
emulators: [moto, ministack]
reads:
  it: [get_schedule, {Name: it}]
exists: it.Name
tags: >-
  [contains(it.Description || '', ':owner=shop/default]') && {Key: 'gitstate:owner', Value: 'shop/default'},
  contains(it.Description || '', ':owner=fresh/default]') && {Key: 'gitstate:owner', Value: 'fresh/default'}][?@]
steps:
  - set:
      schedule_expression: cron(0 3 * * ? *)
      schedule_expression_timezone: Europe/Lisbon
      flexible_time_window: {mode: FLEXIBLE, maximum_window_in_minutes: 15}
      state: DISABLED
      start_date: "2040-01-01T01:00:00+01:00"
      end_date: "2041-01-01T00:00:00Z"
      kms_key_arn: arn:aws:kms:us-east-1:123456789012:key/it
      description: Nightly [really]
      target:
        arn: arn:aws:ecs:us-east-1:123456789012:cluster/it
        role_arn: ${{ resources.role.arn }}
        input: {b: 1, a: [x]}
        retry_policy: {maximum_retry_attempts: 0}
        ecs_parameters:
          task_definition_arn: arn:aws:ecs:us-east-1:123456789012:task-definition/it
          network_configuration: {subnets: [subnet-1], assign_public_ip: true}
          tags: {team: shop}
    see:
      it.State: DISABLED
      it.Target.Input: {a: [x], b: 1}
      it.Target.EcsParameters.NetworkConfiguration.awsvpcConfiguration.AssignPublicIp: ENABLED
  - set: {target: {arn: "arn:aws:sqs:us-east-1:123456789012:it", role_arn: "${{ resources.role.arn }}", input: hello}}
    see: {it.Target.Input: hello, it.Target.EcsParameters.NetworkConfiguration.awsvpcConfiguration.AssignPublicIp: null}
dropped:
  it.State: ENABLED
  it.FlexibleTimeWindow: {Mode: "OFF"}
