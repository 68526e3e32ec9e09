type: AWS::RDS::DBParameterGroup
