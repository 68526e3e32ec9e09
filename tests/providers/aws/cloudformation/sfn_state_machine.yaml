type: AWS::StepFunctions::StateMachine
names:
  type: StateMachineType
  definition: DefinitionString
