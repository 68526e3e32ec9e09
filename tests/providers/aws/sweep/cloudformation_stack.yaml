key: {name: it}
deletion: force
labels: null  # they can't be empty
stubbed: [iam_role_arn, notification_arns]
base:
  template_body: '{"Resources": {"Topic": {"Type": "AWS::SNS::Topic"}}}'
emulators: [moto, ministack]
lacks: {moto: [changes, ownership]}  # it can't take the last tag off
reads:
  all: [describe_stacks, {StackName: it}]
  policy: [get_stack_policy, {StackName: it}]
exists: "all.Stacks[?StackStatus != 'DELETE_COMPLETE']"
tags: >-
  all.Stacks[0].[Tags[?!starts_with(Key, 'gitstate:')],
  Tags[?Key == 'gitstate:stack:owner'].{Key: 'gitstate:owner', Value: Value}][]
steps:
  - set:
      template_body: |
        Parameters:
          Label: {Type: String, Default: none}
          Token: {Type: String, NoEcho: true, Default: none}
        Resources:
          Topic: {Type: "AWS::SNS::Topic"}
        Outputs:
          Label: {Value: !Ref Label}
      parameters: {Label: 7}
      parameters_wo: {Token: hunter2}
      parameters_wo_version: 1
      tags: {team: shop}
    see: {"all.Stacks[0].Parameters[?ParameterKey == 'Label'].ParameterValue": ["7"]}
  - set:
      policy_body: {Statement: [{Effect: Allow, Action: "Update:*", Principal: "*", Resource: "*"}]}
    see: {"policy.StackPolicyBody.Statement[].Effect": [Allow]}
keep: [parameters_wo_version]
dropped:
  "all.Stacks[0].Parameters[?ParameterKey == 'Label'].ParameterValue": [none]
variants:
  - key: {name: careful}
    see: {}
    properties:
      template_body: {Resources: {Topic: {Type: "AWS::SNS::Topic"}}}
      capabilities: [CAPABILITY_IAM]
      disposable_resources: [Topic]
      on_failure: DELETE
      timeout_in_minutes: 5
  - key: {name: kept}
    see: {}
    properties: {template_body: {Resources: {Topic: {Type: "AWS::SNS::Topic"}}}, disable_rollback: true}
