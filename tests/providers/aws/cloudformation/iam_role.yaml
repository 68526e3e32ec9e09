type: AWS::IAM::Role
names: {assume_role_policy: AssumeRolePolicyDocument, inline_policies: Policies}
