type: AWS::Shield::Protection
