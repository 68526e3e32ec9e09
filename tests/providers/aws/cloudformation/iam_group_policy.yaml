type: AWS::IAM::GroupPolicy
names: {policy: PolicyDocument}
