type: AWS::IAM::RolePolicy
names: {policy: PolicyDocument}
