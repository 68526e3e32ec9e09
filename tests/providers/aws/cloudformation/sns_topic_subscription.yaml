type: AWS::SNS::Subscription
names: {basic_auth_username: Endpoint, basic_auth_password: Endpoint}
