type: AWS::EC2::ClientVpnEndpoint
