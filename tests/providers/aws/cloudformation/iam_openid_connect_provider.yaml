type: AWS::IAM::OIDCProvider
