type: AWS::RDS::DBClusterParameterGroup
