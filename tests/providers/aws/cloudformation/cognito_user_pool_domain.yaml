type: AWS::Cognito::UserPoolDomain
accepted:
  reads managed_login_version: DescribeUserPoolDomain gives it.
