type: AWS::IAM::InstanceProfile
