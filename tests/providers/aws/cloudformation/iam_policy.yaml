type: AWS::IAM::ManagedPolicy
names: {policy: PolicyDocument}
