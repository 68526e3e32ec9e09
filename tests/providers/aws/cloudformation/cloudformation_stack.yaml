type: AWS::CloudFormation::Stack
