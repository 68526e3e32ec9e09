type: AWS::Events::Rule
