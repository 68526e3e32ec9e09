type: AWS::Lambda::Url
names:
  authorization_type: AuthType
