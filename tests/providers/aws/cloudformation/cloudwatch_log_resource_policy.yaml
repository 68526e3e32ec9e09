type: AWS::Logs::ResourcePolicy
