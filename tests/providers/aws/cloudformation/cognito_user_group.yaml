type: AWS::Cognito::UserPoolGroup
