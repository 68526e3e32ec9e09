type: AWS::EC2::Route
names: {egress_only_gateway_id: EgressOnlyInternetGatewayId}
