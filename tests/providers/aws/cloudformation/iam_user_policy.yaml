type: AWS::IAM::UserPolicy
names: {policy: PolicyDocument}
