type: AWS::IAM::Group
