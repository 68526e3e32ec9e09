type: AWS::Logs::QueryDefinition
