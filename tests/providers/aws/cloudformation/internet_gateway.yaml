type: AWS::EC2::InternetGateway
names: {vpc_id: null}
