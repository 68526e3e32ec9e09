type: AWS::Cognito::UserPoolClient
names:
  client_secret: ClientSecret
accepted:
  replaces client_secret: It is read-only there, and config can't set it here.
