type: AWS::Lambda::Alias
