type: AWS::IAM::User
