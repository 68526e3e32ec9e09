type: AWS::IAM::SAMLProvider
