type: AWS::Events::Rule
names: {role_arn: Targets.RoleArn, sqs_target: Targets.SqsParameters, ecs_target: Targets.EcsParameters}
