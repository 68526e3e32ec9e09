type: AWS::RDS::DBProxyTargetGroup
