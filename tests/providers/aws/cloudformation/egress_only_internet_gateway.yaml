type: AWS::EC2::EgressOnlyInternetGateway
